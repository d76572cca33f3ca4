"""What awaits a decision, and which decisions there are. Nothing here touches a widget."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.notes import came_in_bulk, hit_of, read_notes, sleeping
from kbtray.recall.triage import decisions, merges
from kbtray.text.folding import one_line
from kbtray.text.markdown import prose
from kbtray.vault.note import REVIEW, Note

SLEEPING, SHORT, COPIES = range(3)
_MOST_SHORT, _MOST_COPIES = 300, 50
_SNIPPET = 300


@dataclass(frozen=True)
class Item:
    hit: Hit
    twin: Hit | None = None


@dataclass(frozen=True)
class Decision:
    key: str
    label: str
    outcome: str
    carry_out: Callable[[App, Item], decisions.Undo]


def shelf_names() -> list[str]:
    return [tr("Never opened"), tr("Short pages"), tr("Near-duplicates")]


def load_shelves(app: App) -> list[list[Item]]:
    short = read_notes(
        app.vault, (each.path for each in app.vault.catalogue.with_status(REVIEW)[::-1][:_MOST_SHORT])
    )
    return [
        [_item(note) for note in sleeping(app, datetime.now().astimezone())],
        [_item(note) for note in sorted(short, key=came_in_bulk)],
        [Item(*pair) for pair in merges.suggestions(app, app.indexer.searcher, _MOST_COPIES)],
    ]


def decisions_for(shelf: int) -> list[Decision]:
    if shelf == COPIES:
        return [
            Decision("M", tr("Merge"), tr("Merged."), _merge),
            Decision("K", tr("Keep both"), tr("Kept."), _keep_both),
        ]
    return [
        Decision(
            "R",
            tr("Mark as read"),
            tr("Marked as read."),
            lambda app, item: decisions.mark_read(app, item.hit.path),
        ),
        Decision("K", tr("Keep"), tr("Kept."), lambda app, item: decisions.keep(app, item.hit.path)),
        Decision(
            "D", tr("Trash"), tr("Moved to the trash."), lambda app, item: decisions.trash(app, item.hit.path)
        ),
    ]


def _item(note: Note) -> Item:
    return Item(hit_of(note, snippet=one_line(note.get("summary") or prose(note.body[:_SNIPPET]))))


def _merge(app: App, item: Item) -> decisions.Undo:
    assert item.twin
    return partial(merges.undo, app, merges.merge(app, item.hit.path, item.twin.path))


def _keep_both(app: App, item: Item) -> decisions.Undo:
    assert item.twin
    merges.dismiss(app, item.hit.path, item.twin.path)
    return partial(merges.offer_again, app, item.hit.path, item.twin.path)

"""This module finds the notes that await a decision, and says which decisions there are. It uses no widget."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.notes import came_in_bulk, hit_of, never_revisited
from kbtray.recall.triage import decisions, merges
from kbtray.text.folding import one_line
from kbtray.text.markdown import prose
from kbtray.vault.note import REVIEW, Note

DUPLICATES = 2  # the index of the list that holds pairs
_MOST_SHORT, _MOST_DUPLICATES = 300, 50
_SNIPPET_CHARACTERS = 300


@dataclass(frozen=True)
class Item:
    """An Item is a note that awaits a decision. In the list of near-duplicates it is a pair of notes."""

    hit: Hit
    duplicate: Hit | None = None


@dataclass(frozen=True)
class Decision:
    """A Decision is one thing that a key can do to an item. `outcome` is what the user is told afterwards."""

    key: str
    label: str
    outcome: str
    carry_out: Callable[[], decisions.Undo]


def list_names() -> list[str]:
    return [tr("Never opened"), tr("Short pages"), tr("Near-duplicates")]


def load_lists(app: App) -> list[list[Item]]:
    """Read the items of each list, in the order of `list_names`. Call this off the GUI thread."""
    newest_short = app.vault.catalogue.with_status(REVIEW)[::-1][:_MOST_SHORT]
    short = app.vault.read_all(each.path for each in newest_short)
    return [
        [_item(note) for note in never_revisited(app, datetime.now().astimezone())],
        [_item(note) for note in sorted(short, key=came_in_bulk)],
        [Item(*pair) for pair in merges.suggestions(app, app.indexer.searcher, _MOST_DUPLICATES)],
    ]


def decisions_for(app: App, item: Item) -> list[Decision]:
    """Return what the user can decide about this item."""
    path = item.hit.path
    if other := item.duplicate:
        return [
            Decision("M", tr("Merge"), tr("Merged."), partial(_merge, app, path, other.path)),
            Decision("K", tr("Keep both"), tr("Kept."), partial(_keep_both, app, path, other.path)),
        ]
    return [
        Decision("R", tr("Mark as read"), tr("Marked as read."), partial(decisions.mark_read, app, path)),
        Decision("K", tr("Keep"), tr("Kept."), partial(decisions.keep, app, path)),
        Decision("D", tr("Trash"), tr("Moved to the trash."), partial(decisions.trash, app, path)),
    ]


def _item(note: Note) -> Item:
    return Item(hit_of(note, snippet=one_line(note.get("summary") or prose(note.body[:_SNIPPET_CHARACTERS]))))


def _merge(app: App, path: str, other_path: str) -> decisions.Undo:
    return partial(merges.undo, app, merges.merge(app, path, other_path))


def _keep_both(app: App, path: str, other_path: str) -> decisions.Undo:
    merges.dismiss(app, path, other_path)
    return partial(merges.offer_again, app, path, other_path)

"""This module finds the note that a request names, and describes it for the extension."""

import time
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from kbtray.capture.clippings import find_clipping
from kbtray.capture.intake import Accepted
from kbtray.context import Context
from kbtray.core.addresses import entries_for_site, site_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.extension.messages import LARGEST_REPLY, HighlightView, NoteView, Saved
from kbtray.index.search.results import COMPLETE
from kbtray.privacy import UNDO_SECONDS
from kbtray.text.highlights import Highlight
from kbtray.vault import origins
from kbtray.vault.identity import link_id
from kbtray.vault.note import Note
from kbtray.vault.versions import Version

T = TypeVar("T")
_LONGEST_REMARK = 5_000  # The popup only shows it, and never writes it back.


def find_note(context: Context, note_id: str) -> Note | None:
    """Return the note with this id. Another clipper's file has none, and goes by that of its address."""
    return context.vault.find(note_id) or find_clipping(context.vault, note_id)


def existing_note(context: Context, note_id: str) -> Note:
    if not (note := find_note(context, note_id)):
        raise KbtrayError(tr("This note has been deleted."))
    return note


def is_public_site(context: Context, url: str) -> bool:
    return bool(entries_for_site(url, context.settings.extension.public_sites))


def text_just_replaced(context: Context, note: Note) -> Version | None:
    """Return the text that a page from the browser has replaced within the last minutes, if there is one."""
    latest = next(iter(context.vault.versions.of(note)), None) if note.is_from_browser else None
    return latest if latest and _is_recent(latest.replaced_at.timestamp()) else None


def was_just_made(note: Note) -> bool:
    return bool(note.id) and note.get("via") == origins.BROWSER and _is_recent(note.timestamp)


def view_of(context: Context, note: Note) -> NoteView:
    return NoteView(
        note.id or link_id(note.source),
        note.title,
        note.status or COMPLETE,
        error=note.get("error") if note.awaits_content else "",
        site=site_of(note.source),
        collected_at=note.timestamp,
        tags=note.tags,
        remark=note.get("remark")[:_LONGEST_REMARK],
        is_private=note.is_private,
        is_public_site=is_public_site(context, note.source),
        undoable_at=_undoable_at(context, note),
        highlights=as_many_as_fit(map(highlight_view, note.highlights)),
    )


def highlight_view(highlight: Highlight) -> HighlightView:
    return HighlightView(highlight.text, highlight.before, highlight.comment)


def receipt(context: Context, accepted: Accepted, highlight: Highlight | None = None) -> Saved:
    note = view_of(context, accepted.note) if accepted.note else None
    return Saved(accepted.id, note, accepted.is_new, highlight_view(highlight) if highlight else None)


def as_many_as_fit(items: Iterable[T]) -> list[T]:
    """Return the items that fit into two fifths of a reply, which may hold two such lists."""
    fitting, room = [], LARGEST_REPLY * 0.4
    for item in items:
        if (size := len(msgspec.json.encode(item))) <= room:
            fitting.append(item)
            room -= size
    return fitting


def _undoable_at(context: Context, note: Note) -> float | None:
    if earlier := text_just_replaced(context, note):
        return earlier.replaced_at.timestamp()
    return note.timestamp if was_just_made(note) else None


def _is_recent(timestamp: float) -> bool:
    return abs(time.time() - timestamp) < UNDO_SECONDS

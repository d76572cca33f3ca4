"""This module picks out the notes that summaries, answers and digests may draw on."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from kbtray.context import Context
from kbtray.index.search.query import LONGEST_QUERY
from kbtray.index.search.results import Hit
from kbtray.recall.history import KEPT, OPENED, History
from kbtray.text.folding import fold
from kbtray.vault import origins
from kbtray.vault.note import REVIEW, Note
from kbtray.vault.store import Vault

if TYPE_CHECKING:
    from kbtray.index.search.searcher import Searcher

DIGEST = "digest"
_UNREAD_DAYS = 30
_MOST_IN_REVIEW = 20


def tagged(vault: Vault, searcher: "Searcher", tag: str, limit: int) -> list[Note]:
    """Return notes that have exactly this tag now, whatever the index says."""
    notes = vault.read_all(hit.path for hit in searcher.search(f'tag:"{tag}"', limit, "keyword").hits)
    return [note for note in notes if fold(tag) in map(fold, note.tags)]


def matches_in_review(vault: Vault, searcher: "Searcher", query: str) -> list[Note]:
    """Return the short pages that a search leaves out because they await the user's decision."""
    if not searcher.search(query, 1, "keyword").in_review:
        return []
    hits = searcher.search(f"status:{REVIEW} {query}"[:LONGEST_QUERY], _MOST_IN_REVIEW, "keyword").hits
    return vault.read_all(hit.path for hit in hits)


def hit_of(note: Note, **more: Any) -> Hit:
    """Return the note as a search hit, so that it can be shown like one."""
    return Hit(note.path, note.title, note.kind, note.status, note.source, note.timestamp, **more)


def is_evidence(note: Note) -> bool:
    """Return whether a note may be quoted: it must be complete, and not a digest of other notes.

    The `type` key is read directly, since `note.kind` would miss a digest whose id the user removed.
    """
    return note.get("type") != DIGEST and not note.status


def is_mirrored(note: Note) -> bool:
    """Say whether a sync brought this Feishu document, and not a link to it that somebody saved."""
    return note.kind == "feishu_doc" and origins.origin_of(note.get("via")) is origins.UNKNOWN


def came_in_bulk(note: Note) -> bool:
    """Return whether an import or a sync brought the note, so that it is not part of the user's own reading."""
    return origins.origin_of(note.get("via")).is_bulk or is_mirrored(note)


def captured(context: Context, since: datetime, until: datetime) -> list[Note]:
    """Return the notes that were captured in this time, the earliest first, less digests and excluded folders."""
    entries = context.vault.catalogue.collected(since.timestamp(), until.timestamp())
    excludes = context.settings.search.excludes
    paths = {entry.id: entry.path for entry in entries if not excludes(entry.path)}
    notes = context.vault.read_all(paths.values())
    return [note for note in notes if note.collected_at and note.kind != DIGEST]


def was_worked_on(note: Note) -> bool:
    """Return whether the user has marked the note as read or has edited it, on any computer."""
    return note.is_read or bool(note.get("content_hash") and not note.is_untouched)


def never_revisited(context: Context, now: datetime) -> list[Note]:
    """Return the notes that the user saved in the last 30 days and has never come back to, the earliest first.

    Templates and the review window call these the sleeping notes.
    """
    since = now - timedelta(days=_UNREAD_DAYS)
    visited = context.shared(History).visited(since.timestamp(), (OPENED, KEPT))
    reading = [note for note in captured(context, since, now) if not (note.status or came_in_bulk(note))]
    return [note for note in reading if note.id not in visited and not was_worked_on(note)]

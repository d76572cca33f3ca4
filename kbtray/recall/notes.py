"""Which notes count as the user's reading."""

from collections.abc import Iterable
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
SLEEPING_DAYS = 30
_MOST_IN_REVIEW = 20


def read_notes(vault: Vault, paths: Iterable[str]) -> list[Note]:
    """Those that can be read just now."""
    return [note for note, _ in vault.read_many([(path, "") for path in dict.fromkeys(paths)])]


def tagged(vault: Vault, searcher: "Searcher", tag: str, limit: int) -> list[Note]:
    hits = searcher.search(f'tag:"{tag}"', limit, "keyword").hits
    return [
        note for note in read_notes(vault, (hit.path for hit in hits)) if fold(tag) in map(fold, note.tags)
    ]


def matches_in_review(vault: Vault, searcher: "Searcher", query: str) -> list[Note]:
    """The short pages that a search leaves out, because they await a decision."""
    if not searcher.search(query, 1, "keyword").in_review:
        return []
    hits = searcher.search(f"status:{REVIEW} {query}"[:LONGEST_QUERY], _MOST_IN_REVIEW, "keyword").hits
    return read_notes(vault, (hit.path for hit in hits))


def hit_of(note: Note, **more: Any) -> Hit:
    time = note.collected_at.timestamp() if note.collected_at else 0
    return Hit(note.path, note.title, note.kind, note.status, note.source, time, **more)


def is_evidence(note: Note) -> bool:
    # By the key alone, since a digest whose id the user removed is still made of other notes.
    return note.get("type") != DIGEST and not note.status


def is_mirrored(note: Note) -> bool:
    """Say whether a sync brought this Feishu document, and not a link to it that somebody saved."""
    return note.kind == "feishu_doc" and origins.origin_of(note.get("via")) is origins.UNKNOWN


def came_in_bulk(note: Note) -> bool:
    return origins.origin_of(note.get("via")).is_bulk or is_mirrored(note)


def captured(context: Context, since: datetime, until: datetime) -> list[Note]:
    """kbtray's notes of that time, the earliest first. Digests and excluded folders are not among them."""
    entries = context.vault.catalogue.collected(since.timestamp(), until.timestamp())
    excludes = context.settings.search.excludes
    paths = {entry.id: entry.path for entry in entries if not excludes(entry.path)}
    notes = read_notes(context.vault, paths.values())
    return [note for note in notes if note.collected_at and note.kind != DIGEST]


def was_worked_on(note: Note) -> bool:
    """Marked as read, or edited, on any computer."""
    return note.is_read or bool(note.get("content_hash") and not note.is_untouched)


def sleeping(context: Context, now: datetime) -> list[Note]:
    """Captured in the last 30 days and never revisited, the earliest first."""
    since = now - timedelta(days=SLEEPING_DAYS)
    visited = History(context).visited(since.timestamp(), (OPENED, KEPT))
    return [
        note
        for note in captured(context, since, now)
        if not (note.status or came_in_bulk(note) or note.id in visited or was_worked_on(note))
    ]

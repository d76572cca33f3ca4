"""This module picks out the notes that summaries, answers and digests may draw on."""

from datetime import datetime, timedelta
from typing import Any

import msgspec

from kbtray.context import Context
from kbtray.index.attention import DIGEST as DIGEST
from kbtray.index.attention import awaits_attention
from kbtray.index.attention import came_in_bulk as came_in_bulk
from kbtray.index.attention import is_mirrored as is_mirrored
from kbtray.index.attention import was_worked_on as was_worked_on
from kbtray.index.indexer import Indexer
from kbtray.index.search.results import Hit
from kbtray.index.search.searcher import Searcher
from kbtray.index.storage.documents import IndexedNote
from kbtray.recall.history import KEPT, OPENED, History
from kbtray.text.folding import fold
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

_UNREAD_DAYS = 30


def tagged(vault: Vault, searcher: Searcher, tag: str, limit: int) -> list[Note]:
    """Return notes that have exactly this tag now, whatever the index says."""
    notes = vault.read_all(hit.path for hit in searcher.search(f'tag:"{tag}"', limit, "keyword").hits)
    return [note for note in notes if fold(tag) in map(fold, note.tags)]


def hit_of(note: Note, **more: Any) -> Hit:
    """Return the note as a search hit, so that it can be shown like one."""
    return msgspec.structs.replace(IndexedNote(note).hit, **more)


def is_evidence(note: Note) -> bool:
    """Return whether a note may be quoted: it must be complete, and not a digest of other notes.

    The `type` key is read directly, since `note.kind` would miss a digest whose id the user removed.
    """
    return note.get("type") != DIGEST and not note.status


def captured(context: Context, since: datetime, until: datetime) -> list[Note]:
    """Return the notes that were captured in this time, the earliest first, less digests and excluded folders."""
    entries = context.vault.catalogue.collected(since.timestamp(), until.timestamp())
    excludes = context.settings.search.excludes
    paths = {entry.id: entry.path for entry in entries if not excludes(entry.path)}
    notes = context.vault.read_all(paths.values())
    return [note for note in notes if note.collected_at and note.kind != DIGEST]


def never_revisited(context: Context, now: datetime) -> list[Note]:
    """Return the notes that the user saved in the last 30 days and has never come back to, the earliest first.

    Templates call these the sleeping notes. They are judged by their files, since the index may be behind.
    """
    since, visited = _visits_before(context, now)
    return [
        note for note in captured(context, since, now) if note.id not in visited and awaits_attention(note)
    ]


def never_opened_paths(context: Context, now: datetime) -> list[str]:
    """Return the paths of the same notes as `never_revisited`, from the index and without reading any file."""
    since, visited = _visits_before(context, now)
    unattended = context.shared(Indexer).searcher.unattended(since.timestamp(), now.timestamp())
    return [path for path, note_id in unattended if note_id not in visited]


def _visits_before(context: Context, now: datetime) -> tuple[datetime, set[str]]:
    """Return the start of the last 30 days, and the ids of the notes that were opened or kept since."""
    since = now - timedelta(days=_UNREAD_DAYS)
    return since, context.shared(History).visited(since.timestamp(), (OPENED, KEPT))

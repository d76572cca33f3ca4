"""Which file holds which id and address. It is a cache of the notes' front matter."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kbtray.addresses import is_web_address
from kbtray.database import Database
from kbtray.events import Events
from kbtray.vault.identity import likeness_key, link_id
from kbtray.vault.listing import recorded_stamps
from kbtray.vault.note import Note

_SCHEMA = """
CREATE TABLE notes (path TEXT PRIMARY KEY, stamp TEXT, id TEXT, status TEXT, title TEXT, collected_at REAL);
CREATE INDEX notes_by_id ON notes (id) WHERE id != '';
CREATE INDEX notes_by_status ON notes (status) WHERE status != '';
CREATE INDEX notes_by_time ON notes (collected_at);
CREATE TABLE keys (key TEXT, path TEXT, PRIMARY KEY (key, path)) WITHOUT ROWID;
CREATE INDEX keys_by_path ON keys (path)
"""


@dataclass(frozen=True)
class Entry:
    path: str
    id: str
    status: str
    title: str


class Catalogue:
    def __init__(self, file: Path, events: Events) -> None:
        self._db = Database(file, [_SCHEMA], events, derived_version=1)
        self.rest = self._db.rest

    def record(self, notes: Iterable[tuple[Note, str]] = (), *, forget: Iterable[str] = ()) -> None:
        """Notes come with their stamps."""
        notes = list(notes)
        paths = [(path,) for path in (*forget, *(note.path for note, _ in notes))]
        if not paths:
            return
        rows = [(n.path, stamp, n.id, n.status, n.title, n.timestamp) for n, stamp in notes]
        keys = [(key, note.path) for note, _ in notes for key in _keys(note)]
        with self._db.transaction() as db:
            db.executemany("DELETE FROM notes WHERE path = ?", paths)
            db.executemany("DELETE FROM keys WHERE path = ?", paths)
            db.executemany("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?)", rows)
            db.executemany("INSERT INTO keys VALUES (?, ?)", keys)

    def stamps(self, paths: Iterable[str] | None = None) -> dict[str, str]:
        return recorded_stamps(self._db, "notes", paths)

    def paths_for(self, key: str) -> list[str]:
        """The notes that answer to an id, a retired id or a likeness key, earliest first."""
        sql = (
            "SELECT path FROM keys JOIN notes USING (path) WHERE key = ? ORDER BY collected_at, length(path)"
        )
        return [path for (path,) in self._db.rows(sql, key)]

    def ids_of(self, paths: Iterable[str]) -> list[str]:
        sql = "SELECT id FROM notes WHERE id != '' AND path IN (SELECT value FROM json_each(?))"
        return [note_id for (note_id,) in self._db.rows(sql, json.dumps(list(paths)))]

    def repeated_ids(self) -> list[str]:
        sql = "SELECT id FROM notes WHERE id != '' GROUP BY id HAVING count(*) > 1"
        return [note_id for (note_id,) in self._db.rows(sql)]

    def with_status(self, status: str) -> list[Entry]:
        return self._entries("status != '' AND status = ? ORDER BY collected_at", status)

    def recent(self, count: int) -> list[Entry]:
        return self._entries("id != '' ORDER BY collected_at DESC, rowid DESC LIMIT ?", count)

    def collected(self, since: float, until: float) -> list[Entry]:
        return self._entries(
            "id != '' AND collected_at >= ? AND collected_at < ? ORDER BY collected_at", since, until
        )

    def entry(self, note_id: str) -> Entry | None:
        return next(iter(self._entries("path IN (SELECT path FROM keys WHERE key = ?)", note_id)), None)

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM notes"))

    def _entries(self, where: str, *values: object) -> list[Entry]:
        return [
            Entry(*row)
            for row in self._db.rows(f"SELECT path, id, status, title FROM notes WHERE {where}", *values)
        ]


def own_addresses(note: Note) -> list[str]:
    """The addresses that this note is the capture of. A quotation's source is not one."""
    source = [note.source] if note.source and (note.kind == "web" or note.id == link_id(note.source)) else []
    return [*source, *filter(is_web_address, note.items("urls"))]


def likeness_keys(note: Note) -> set[str]:
    return {likeness_key(url) for url in (*own_addresses(note), note.get("canonical")) if is_web_address(url)}


def _keys(note: Note) -> set[str]:
    return {note.id, *map(link_id, own_addresses(note)), *likeness_keys(note)} if note.id else set()

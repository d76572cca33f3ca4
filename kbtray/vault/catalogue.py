"""This module records which file holds which id, address, name and attachment, so that finding it needs no scan."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from kbtray.core.addresses import is_web_address
from kbtray.core.events import Events
from kbtray.storage.database import Database
from kbtray.vault.identity import likeness_key, link_id
from kbtray.vault.listing import recorded_stamps
from kbtray.vault.note import NEW_VERSION_SUFFIX, Note

_SCHEMA = """
CREATE TABLE notes (path TEXT PRIMARY KEY, stamp TEXT, id TEXT, status TEXT, title TEXT, collected_at REAL);
CREATE INDEX notes_by_id ON notes (id) WHERE id != '';
CREATE INDEX notes_by_status ON notes (status) WHERE status != '';
CREATE INDEX notes_by_time ON notes (collected_at);
CREATE TABLE keys (key TEXT, path TEXT, PRIMARY KEY (key, path)) WITHOUT ROWID;
CREATE INDEX keys_by_path ON keys (path)
"""
PRIVATE_KEY = "private"  # the key of the notes that are marked private
# This is the key of the user's files that have fields for Obsidian or Templater to fill in.
PLACEHOLDERS_KEY = "placeholders"
_PLACEHOLDER = re.compile(r"<%[-_*+ ]|\{\{ ?(?:title|date|time|value|name)\b", re.IGNORECASE)
# An attachment is named by a hash, which follows a slash or a bracket in every kind of link.
_ATTACHMENT = re.compile(r"[/\[(\"]([0-9a-f]{24}(?:\.[a-z0-9]{1,10}){0,2})(?![0-9A-Za-z])")


@dataclass(frozen=True)
class CatalogueEntry:
    """A CatalogueEntry has enough of a note to list it without reading its file."""

    path: str
    id: str
    status: str
    title: str


class Catalogue:
    """The Catalogue finds a note's file by its id, its addresses, its names or its attachments, without reading
    the vault.

    It is a cache in SQLite, and may lag behind the files. `Vault.scan` brings it up to date.
    """

    def __init__(self, file: Path, events: Events) -> None:
        self._db = Database(file, [_SCHEMA], events, derived_version=4)
        self.free_memory = self._db.free_memory

    def record(self, notes: Iterable[tuple[Note, str]] = (), *, forget: Iterable[str] = ()) -> None:
        """Enter these notes, each with its file's stamp, and remove the paths in `forget`."""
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
        """Return the recorded stamps of these paths, or of all notes."""
        return recorded_stamps(self._db, "notes", paths)

    def paths_for(self, key: str) -> list[str]:
        """Return the paths that are filed under a key, the earliest note first.

        A key is an id, the id of a note that was folded into another, or what a `..._key` function returns.
        """
        sql = "SELECT path FROM keys JOIN notes USING (path) WHERE key = ?"
        return self._db.column(f"{sql} ORDER BY collected_at, length(path)", key)

    def paths_with_id(self, note_id: str) -> list[str]:
        """Return the paths of the files that carry this very id, and not merely answer to it."""
        return self._db.column("SELECT path FROM notes WHERE id != '' AND id = ?", note_id)

    def ids_of(self, paths: Iterable[str]) -> list[str]:
        sql = "SELECT id FROM notes WHERE id != '' AND path IN (SELECT value FROM json_each(?))"
        return self._db.column(sql, json.dumps(list(paths)))

    def captures_among(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths whose notes have an id."""
        sql = "SELECT path FROM notes WHERE id != '' AND path IN (SELECT value FROM json_each(?))"
        return self._db.column(sql, json.dumps(list(paths)))

    def first_collected_at(self, note_id: str) -> float | None:
        """Return when the earliest file with this id was collected, or None if there is no such file."""
        time = self._db.value("SELECT min(collected_at) FROM notes WHERE id != '' AND id = ?", note_id)
        return None if time is None else float(time)

    def repeated_ids(self) -> list[str]:
        """Return the ids that more than one file carries."""
        return self._db.column("SELECT id FROM notes WHERE id != '' GROUP BY id HAVING count(*) > 1")

    def unknown_among(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that are not in the catalogue."""
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT path FROM notes)"
        return self._db.column(sql, json.dumps(list(paths)))

    def latest_without_id(self, count: int) -> list[str]:
        """Return the paths of the files without an id that were modified last. A stamp starts with that time."""
        sql = "SELECT path FROM notes WHERE id = '' ORDER BY CAST(stamp AS INTEGER) DESC LIMIT ?"
        return self._db.column(sql, count)

    def with_status(self, status: str) -> list[CatalogueEntry]:
        return self._entries("status != '' AND status = ? ORDER BY collected_at", status)

    def recent(self, count: int) -> list[CatalogueEntry]:
        """Return the latest captures, the newest first."""
        return self._entries("id != '' ORDER BY collected_at DESC, rowid DESC LIMIT ?", count)

    def collected(self, since: float, until: float) -> list[CatalogueEntry]:
        """Return the captures that were made between two Unix times, the oldest first."""
        where = "id != '' AND collected_at >= ? AND collected_at < ? ORDER BY collected_at"
        return self._entries(where, since, until)

    def entry(self, note_id: str) -> CatalogueEntry | None:
        return next(iter(self._entries("path IN (SELECT path FROM keys WHERE key = ?)", note_id)), None)

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM notes"))

    def _entries(self, where: str, *values: object) -> list[CatalogueEntry]:
        rows = self._db.rows(f"SELECT path, id, status, title FROM notes WHERE {where}", *values)
        return [CatalogueEntry(*row) for row in rows]


def own_addresses(note: Note) -> list[str]:
    """Return the addresses that this note is the capture of. The source of a quotation is not one of them."""
    source = [note.source] if note.is_of_a_link else []
    return [*source, *filter(is_web_address, note.items("urls"))]


def likeness_keys(note: Note) -> set[str]:
    """Return the keys that the note shares with captures of its page's mobile, desktop or canonical address."""
    return {likeness_key(url) for url in (*own_addresses(note), note.get("canonical")) if is_web_address(url)}


def attachment_names(note: Note) -> set[str]:
    """Return the names of the files in `attachments/` that the note refers to."""
    return set(_ATTACHMENT.findall(note.text))


def attachment_key(name: str) -> str:
    """Return the key of the notes that use this file of `attachments/`."""
    return f"attachment:{name}"


def name_key(name: str) -> str:
    """Return the key of the notes that have this file name, title or alias, as a link would give it."""
    return f"name:{name.strip().casefold()}"


def document_key(token_or_url: str) -> str:
    """Return the key of a mirrored Feishu document. Its addresses differ, but each ends in one of its tokens."""
    path = re.split("[?#]", token_or_url)[0]
    return f"document:{path.rstrip('/').rpartition('/')[2]}"


def clipping_key(url_id: str) -> str:
    """Return the key of the user's own files that were clipped from the address with this id."""
    return f"clipping:{url_id}"


def landing_key(url: str) -> str:
    """Return the key of the notes whose `redirected_to` is this page, whatever its parameters."""
    return f"landing:{link_id(url.partition('?')[0].partition('#')[0])}"


def _keys(note: Note) -> set[str]:
    names = (PurePosixPath(note.path).stem, note.title, *note.other_titles, *note.items("aliases"))
    keys = {*map(name_key, names), *map(attachment_key, attachment_names(note))}
    if note.is_private:
        keys.add(PRIVATE_KEY)
    if note.id:
        keys |= {note.id, *map(link_id, own_addresses(note)), *likeness_keys(note)}
    elif not note.path.endswith(NEW_VERSION_SUFFIX):
        keys |= {clipping_key(link_id(url)) for url in note.clipped_addresses}
    if note.kind == "feishu_doc":
        keys |= {
            document_key(name) for name in (note.source, note.get("doc_id")) if re.search(r"\w{20}", name)
        }
    if not note.id and _PLACEHOLDER.search(note.text):
        keys.add(PLACEHOLDERS_KEY)
    if note.id and is_web_address(note.get("redirected_to")):
        keys.add(landing_key(note.get("redirected_to")))
    return keys

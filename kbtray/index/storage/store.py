"""This module keeps the index on disk: the segments, and a database that says which of them and their notes count.

A segment is written first, and then entered in one transaction. So writers need no lock, and a crash leaves at
worst a stray folder.
"""

import json
import shutil
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbtray.core.events import Events, IndexUpdated
from kbtray.index.storage.parts import IndexPart, PartContents
from kbtray.index.storage.segments import Numbers, checksum, new_name
from kbtray.storage.atomic import storage_errors
from kbtray.storage.database import Database
from kbtray.vault import listing

# Raise this when the schema or the terms change, and every index rebuilds itself.
VERSION = 7
_SCHEMA = """
CREATE TABLE docs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, stamp TEXT, digest BLOB, key INTEGER UNIQUE, note_id TEXT,
    title TEXT, status TEXT, time REAL, sorting_title TEXT, reading_seconds INTEGER);
CREATE INDEX docs_by_time ON docs (time, key);
CREATE INDEX docs_by_title ON docs (sorting_title, key);
CREATE INDEX docs_by_length ON docs (reading_seconds, key);
CREATE INDEX docs_by_digest ON docs (digest);
-- The keys start at a random number, so that a list which outlives this file cannot name the wrong notes.
CREATE TABLE keys (key INTEGER PRIMARY KEY, owner BLOB UNIQUE);
INSERT INTO keys VALUES (abs(random() % 1000000000), NULL);
-- What a row of a list shows.
CREATE TABLE cards (id INTEGER PRIMARY KEY, marks BLOB, hit BLOB, highlights BLOB);
CREATE TABLE texts (id INTEGER PRIMARY KEY, headings TEXT, folded TEXT, text TEXT, rest TEXT);
CREATE TABLE facets (name TEXT, value TEXT, id INTEGER, PRIMARY KEY (name, value, id)) WITHOUT ROWID;
CREATE INDEX facets_by_note ON facets (id);
-- What jieba's dictionary held, beside its own words, when the notes were cut.
CREATE TABLE words (word TEXT PRIMARY KEY, is_learned INTEGER);
-- Each note's passages with their vectors. `keys` are hashes of the passages' texts.
CREATE TABLE meanings (
    id INTEGER PRIMARY KEY, model TEXT, synonyms TEXT, version INTEGER, is_chinese INTEGER, keys BLOB, passages BLOB);
CREATE INDEX meanings_in_brief ON meanings (model, id, synonyms, version, is_chinese, keys);
-- The vectors of words, by which a query is translated.
CREATE TABLE glossary (model TEXT, term TEXT, is_chinese INTEGER, vector BLOB, UNIQUE (model, term));
CREATE TABLE segments (name TEXT PRIMARY KEY, size INTEGER, checksum INTEGER, doc_ids BLOB, lengths BLOB);
-- Documents that a segment still holds, but that no longer count.
CREATE TABLE dead (id INTEGER PRIMARY KEY);
CREATE TRIGGER bury AFTER DELETE ON docs BEGIN
    DELETE FROM texts WHERE id = old.id;
    DELETE FROM cards WHERE id = old.id;
    DELETE FROM facets WHERE id = old.id;
    INSERT INTO dead VALUES (old.id);
    REPLACE INTO changes VALUES (NULL, old.id);
END;
-- When each document was last added, marked or deleted. Readers catch up from this.
CREATE TABLE changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER UNIQUE);
CREATE TRIGGER log_addition AFTER INSERT ON docs BEGIN REPLACE INTO changes VALUES (NULL, new.id); END;
CREATE TRIGGER log_update AFTER UPDATE OF time ON docs BEGIN REPLACE INTO changes VALUES (NULL, new.id); END;
CREATE TABLE state (generation INTEGER, learned_up_to INTEGER, file INTEGER);
INSERT INTO state VALUES (random(), 0, random())
"""
_STRAY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class WrittenPart:
    """A WrittenPart is a segment that is on disk, but not yet entered in the database."""

    name: str
    lengths: Numbers
    checksum: int


class IndexStore:
    """The IndexStore holds the index's database and its folder of segments, and keeps the two in agreement."""

    def __init__(self, folder: Path, events: Events) -> None:
        self.db = Database(folder / "index.sqlite", [_SCHEMA], events, derived_version=VERSION)
        self.events = events
        self._segments = folder / "segments"

    @contextmanager
    def change(self) -> Iterator[sqlite3.Connection]:
        """Run a transaction that changes the index, after which every reader takes a new snapshot."""
        with self.db.transaction() as db:
            yield db
            db.execute("UPDATE state SET generation = random()")
        self.events.publish(IndexUpdated())

    def write(self, contents: PartContents) -> WrittenPart:
        """Write a new part to disk. No reader sees it until it is given to `enter`."""
        name = new_name()
        with storage_errors(self._segments):
            try:
                contents.write(self._segments / name)
            except BaseException:
                self.remove_files([name])
                raise
            return WrittenPart(name, contents.lengths, checksum(self._segments / name))

    def enter(self, db: sqlite3.Connection, written: WrittenPart, doc_ids: Iterable[int]) -> None:
        """Enter a written part, with the ids of its documents in order, within a `change`."""
        blobs = (np.fromiter(doc_ids, np.int64).tobytes(), written.lengths.tobytes())
        row = (written.name, int(written.lengths.sum()), written.checksum, *blobs)
        db.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?)", row)

    def open(self, name: str) -> IndexPart:
        ((doc_ids, lengths),) = self.db.rows("SELECT doc_ids, lengths FROM segments WHERE name = ?", name)
        folder = self._segments / name
        return IndexPart(folder, np.frombuffer(doc_ids, np.int64), np.frombuffer(lengths, np.int64))

    @property
    def has_been_synced(self) -> bool:
        """Return whether a sync has begun on this file. None has if it has just replaced a deleted or damaged one."""
        return bool(self.db.value("PRAGMA application_id"))

    def mark_synced(self) -> None:
        if not self.has_been_synced:
            self.db.rows("PRAGMA application_id = 1")

    def own_words(self) -> frozenset[str]:
        """Return the words that were added to jieba's dictionary when the notes were cut. Queries need the same."""
        return frozenset(self.db.column("SELECT word FROM words"))

    def dead_ids(self) -> Numbers:
        """Return the ids of the documents that no longer count, but that a segment still holds."""
        return np.array(self.db.column("SELECT id FROM dead"), np.int64)

    def stamps(self, paths: Iterable[str] | None = None) -> dict[str, str]:
        return listing.recorded_stamps(self.db, "docs", paths)

    def has_notes_in(self, folder: str) -> bool:
        sql = "SELECT 1 FROM docs WHERE path > ? AND path < ? LIMIT 1"
        return bool(self.db.value(sql, f"{folder}/", f"{folder}0"))  # "0" is the character after "/".

    def count(self) -> int:
        return int(self.db.value("SELECT count(*) FROM docs"))

    def drop_damaged(self, among: Collection[str] | None = None) -> bool:
        """Drop each segment that is not as it was written, and return whether there was one.

        Its notes are dropped with it, so the next sync indexes them again. Old stray folders are removed as well.
        """
        listed = dict(self.db.rows("SELECT name, checksum FROM segments"))
        to_check = [name for name in among or listed if name in listed]
        damaged = [name for name in to_check if not self._is_whole(name, listed[name])]
        self.drop(damaged)
        for folder in self._segments.glob("*"):
            if folder.name not in listed and time.time() - folder.stat().st_mtime > _STRAY_SECONDS:
                self.remove_files([folder.name])
        return bool(damaged)

    def drop(self, names: list[str]) -> None:
        for name in names:
            with self.change() as db:
                for blob in self.db.column("DELETE FROM segments WHERE name = ? RETURNING doc_ids", name):
                    ids = json.dumps(np.frombuffer(blob, np.int64).tolist())
                    db.execute("DELETE FROM docs WHERE id IN (SELECT value FROM json_each(?))", (ids,))
                    db.execute("DELETE FROM dead WHERE id IN (SELECT value FROM json_each(?))", (ids,))
        self.remove_files(names)

    def clear(self) -> None:
        self.drop(self.db.column("SELECT name FROM segments"))

    def remove_files(self, names: Iterable[str]) -> None:
        for name in names:
            # Windows cannot delete a file that a reader has open. `drop_damaged` removes it later.
            shutil.rmtree(self._segments / name, ignore_errors=True)

    def _is_whole(self, name: str, expected: int) -> bool:
        try:
            return checksum(self._segments / name) == expected
        except OSError:
            return False


def mark_stale(db: sqlite3.Connection, doc_ids: Iterable[int]) -> None:
    """Have these notes indexed again. Until then they are found as before."""
    rows = [(doc_id,) for doc_id in doc_ids]
    db.executemany("UPDATE docs SET stamp = '', digest = NULL WHERE id = ?", rows)

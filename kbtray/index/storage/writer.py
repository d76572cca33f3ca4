"""This module makes the index agree with the vault's catalogue."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from kbtray.index.storage import signatures, vocabulary
from kbtray.index.storage.documents import IndexedNote
from kbtray.index.storage.keys import claim_key
from kbtray.index.storage.parts import PartContents
from kbtray.index.storage.segments import invert
from kbtray.index.storage.store import IndexStore, mark_stale
from kbtray.index.storage.title_order import sorting_form
from kbtray.text.folding import printable, single_spaced
from kbtray.text.words import Tokenizer
from kbtray.vault import listing
from kbtray.vault.exclusions import Exclusions
from kbtray.vault.store import Vault

# Batches grow, so that the newest notes are found within a second and a large vault still gives few segments.
_FIRST_BATCH_BYTES = 300_000
_LARGEST_BATCH_BYTES = 60_000_000
_GROWTH = 25


class Changes(NamedTuple):
    """Changes lists how the index differs from the vault."""

    wanted: dict[str, str]  # the notes that belong in the index, with their stamps
    stale: dict[str, str]  # those of them to index
    gone: set[str]


class _Row(NamedTuple):
    doc_id: int
    path: str
    digest: bytes | None


class IndexWriter:
    """An IndexWriter indexes changed notes in batches, the newest first, and removes the notes that are gone.

    Several may run at once, while an editor changes the files. So each file's stamp is checked again as it is
    entered.
    """

    def __init__(self, store: IndexStore, vault: Vault, tokenizer: Tokenizer, exclusions: Exclusions) -> None:
        self._store = store
        self._vault = vault
        self._tokenizer = tokenizer
        self._exclusions = exclusions

    def compare(self, stamps: dict[str, str], among: Collection[str] | None = None) -> Changes:
        """Return what must change. `stamps` are the catalogue's, for the paths in `among` or else for all."""
        stamps = self._exclusions.kept(stamps)
        return Changes(stamps, *listing.differences(stamps, self._store.stamps(among)))

    def update(self, changes: Changes, tick: Callable[[int, int], None] = lambda *_: None) -> bool:
        """Make the changes, and return whether any text has come or gone.

        `tick(done, total)` is called often, and may raise to stop: finished batches stay.
        """
        _, stale, gone = changes
        done, moved_from, has_added = 0, self._moves(changes), False

        def counted(documents: Sequence[IndexedNote]) -> Iterator[dict[str, int]]:
            for number, document in enumerate(documents):
                tick(done + number, len(stale))
                yield document.terms(self._tokenizer)

        for batch in _batches(stale):
            # Keys settle the order of notes with the same date, so the oldest file gets its key first.
            if documents := self._update_in_place(self._read(batch[::-1]), set(gone)):
                self._add(documents, counted(documents), moved_from)
                has_added = True
            done += len(batch)
        if gone:
            may_stay = self._exclusions.kept(dict.fromkeys(gone, ""))
            with self._store.change() as db:
                for path in gone:
                    if path not in may_stay or not listing.is_there(self._vault.root, path):
                        db.execute("DELETE FROM docs WHERE path = ?", (path,))
        return has_added or bool(gone)

    def update_marks(self, changes: Changes) -> set[str]:
        """Make only the changes that need no text to be cut, and return the notes in which just the tags are new."""
        retagged = set()
        for batch in _batches(changes.stale, _FIRST_BATCH_BYTES):
            for doc in self._update_in_place(self._read(batch), set()):
                if doc.differs_only_in_tags(
                    self._store.db.value("SELECT digest FROM docs WHERE path = ?", doc.path)
                ):
                    retagged.add(doc.path)
        return retagged

    def _read(self, batch: list[tuple[str, str]]) -> list[IndexedNote]:
        return [IndexedNote(note, stamp) for note, stamp in self._vault.read_many(batch)]

    def _moves(self, changes: Changes) -> dict[str, str]:
        """Return the old path of each file that was only moved, which leaves its stamp as it was."""
        left = {stamp: path for path, stamp in self._store.stamps(changes.gone).items()}
        moves = {path: left.pop(stamp) for path, stamp in changes.stale.items() if stamp in left}
        return {path: moves[path] for path in moves.keys() - self._store.stamps(moves).keys()}

    def _update_in_place(self, documents: list[IndexedNote], gone: set[str]) -> list[IndexedNote]:
        """Update the rows of notes that were only moved, marked or touched, and return the others.

        Those get their new marks and tags too, so that lists are right before the slow cutting is done.
        """
        due = [(doc, row) for doc in documents if (row := self._row_to_update(doc, gone))]
        finished = set()
        if due:
            with self._store.change() as db:
                for doc, row in due:
                    sql = "SELECT 1 FROM docs WHERE id = ? AND path = ? AND digest IS ?"
                    # Another writer or an editor may have been quicker.
                    if db.execute(sql, row).fetchone() and self._is_current(doc):
                        _update(db, doc, row)
                        if row.digest == doc.digest:
                            finished.add(doc)
        return [doc for doc in documents if doc not in finished]

    def _row_to_update(self, doc: IndexedNote, gone: set[str]) -> _Row | None:
        """Return the note's row if it needs no more than an update, or has old marks. It may be under a `gone` path."""
        db = self._store.db
        for *row, marks in db.rows(
            "SELECT id, path, digest, marks FROM docs JOIN cards USING (id) WHERE path = ?", doc.path
        ):
            own = _Row(*row)
            return own if own.digest == doc.digest or marks != msgspec.json.encode(doc.marks) else None
        for row in db.rows("SELECT id, path, digest FROM docs WHERE digest = ? LIMIT 50", doc.digest):
            if (moved := _Row(*row)).path in gone:
                gone.discard(moved.path)
                return moved
        return None

    def _add(
        self, documents: Sequence[IndexedNote], terms: Iterable[dict[str, int]], moved_from: dict[str, str]
    ) -> None:
        own_words = self._store.own_words()
        self._tokenizer.use_own_words(own_words)
        marks = [signatures.signature([single_spaced(doc.folded), doc.rest]) for doc in documents]
        words = vocabulary.words_in(text for doc in documents for text in (doc.folded, doc.rest))
        labels = [doc.labels for doc in documents]
        contents = PartContents(*invert(terms), signatures.sliced(marks), labels, words)
        written = self._store.write(contents)
        with self._store.change() as db:
            doc_ids = []
            for doc in documents:
                old_path = moved_from.get(doc.path, doc.path)
                key = claim_key(db, self._vault.root, doc, old_path) if self._is_current(doc) else None
                doc_ids.append(_insert(db, doc, key))
            db.execute("DELETE FROM docs WHERE path IS NULL")
            self._store.enter(db, written, doc_ids)
            if own_words != self._store.own_words():  # Another process has changed the words meanwhile.
                mark_stale(db, doc_ids)

    def _is_current(self, doc: IndexedNote) -> bool:
        """Return whether the file is as it was read. If not, another writer may have indexed the newer text."""
        return listing.stamp(self._vault.root / doc.path) in (doc.stamp, listing.UNAVAILABLE)


def _insert(db: sqlite3.Connection, doc: IndexedNote, key: int | None) -> int:
    """Enter a document and return its id.

    The segment needs an id even for a note that has changed since it was read, and so was given no key. Its row
    gets no path, and `_add` then deletes it, which marks the document as dead.
    """
    identity = (None if key is None else doc.path, doc.stamp, doc.digest, key, doc.note.id)
    row = (*identity, doc.title, doc.note.status, doc.time, sorting_form(doc.title), doc.reading_seconds)
    doc_id = db.execute("INSERT INTO docs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
    highlights = [(printable(each.text), printable(each.comment)) for each in doc.highlights]
    card = map(msgspec.json.encode, (doc.marks, doc.hit, highlights))
    db.execute("INSERT INTO cards VALUES (?, ?, ?, ?)", (doc_id, *card))
    headings = json.dumps([(h.offset, h.level, h.text) for h in doc.headings], ensure_ascii=False)
    db.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", (doc_id, headings, doc.folded, doc.text, doc.rest))
    _insert_facets(db, doc_id, doc.facets())
    return doc_id


def _update(db: sqlite3.Connection, doc: IndexedNote, row: _Row) -> None:
    """Give a document its note's path, date and marks."""
    db.execute("DELETE FROM docs WHERE path = ? AND id != ?", (doc.path, row.doc_id))
    # Without a stamp the note stays due for indexing, even if an undo brings the old file back.
    stamp = doc.stamp if row.digest == doc.digest else ""
    db.execute(
        "UPDATE docs SET path = ?, stamp = ?, time = ? WHERE id = ?", (doc.path, stamp, doc.time, row.doc_id)
    )
    db.execute("UPDATE cards SET marks = ? WHERE id = ?", (msgspec.json.encode(doc.marks), row.doc_id))
    db.execute(
        "DELETE FROM facets INDEXED BY facets_by_note WHERE id = ? AND name IN ('tag', 'is')", (row.doc_id,)
    )
    _insert_facets(db, row.doc_id, doc.marks.facets())


def _insert_facets(db: sqlite3.Connection, doc_id: int, facets: Iterable[tuple[str, str]]) -> None:
    db.executemany("INSERT INTO facets VALUES (?, ?, ?)", [(*facet, doc_id) for facet in facets])


def _batches(
    stamps: dict[str, str], most_bytes: int = _LARGEST_BATCH_BYTES
) -> Iterator[list[tuple[str, str]]]:
    batch, size, limit = [], 0, _FIRST_BATCH_BYTES
    for path, stamp in sorted(stamps.items(), key=lambda item: -listing.modified_in(item[1])):
        batch.append((path, stamp))
        size += listing.size_in(stamp)
        if size >= limit:
            yield batch
            batch, size, limit = [], 0, min(limit * _GROWTH, most_bytes)
    if batch:
        yield batch

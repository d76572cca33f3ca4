"""This module makes the index agree with the vault's catalogue."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kbtray.index.storage import signatures
from kbtray.index.storage.documents import IndexedNote
from kbtray.index.storage.parts import PartContents
from kbtray.index.storage.segments import invert
from kbtray.index.storage.store import IndexStore, mark_stale
from kbtray.settings.search import SearchSettings
from kbtray.text.folding import single_spaced
from kbtray.text.words import Tokenizer
from kbtray.vault import listing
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


class IndexWriter:
    """An IndexWriter indexes changed notes in batches, the newest first, and removes the notes that are gone.

    Several may run at once, while an editor changes the files. So each file's stamp is checked again as it is
    entered.
    """

    def __init__(
        self, store: IndexStore, vault: Vault, tokenizer: Tokenizer, settings: SearchSettings
    ) -> None:
        self._store = store
        self._vault = vault
        self._tokenizer = tokenizer
        self._settings = settings

    def compare(self, stamps: dict[str, str], among: Collection[str] | None = None) -> Changes:
        """Return what must change. `stamps` are the catalogue's, for the paths in `among` or else for all."""
        if self._settings.excluded_folders:
            stamps = {path: stamp for path, stamp in stamps.items() if not self._settings.excludes(path)}
        return Changes(stamps, *listing.differences(stamps, self._store.stamps(among)))

    def update(self, changes: Changes, tick: Callable[[int, int], None] = lambda *_: None) -> None:
        """Make the changes. `tick(done, total)` is called often, and may raise to stop: finished batches stay."""
        _, stale, gone = changes
        done = 0

        def counted(documents: Sequence[IndexedNote]) -> Iterator[dict[str, int]]:
            for number, document in enumerate(documents):
                tick(done + number, len(stale))
                yield document.terms(self._tokenizer)

        for batch in _batches(stale):
            documents = [IndexedNote.of(note, stamp) for note, stamp in self._vault.read_many(batch)]
            if documents := self._reuse_unchanged(documents, set(gone)):
                self._add(documents, counted(documents))
            done += len(batch)
        if gone:
            with self._store.change() as db:
                for path in gone:
                    if self._settings.excludes(path) or not listing.is_there(self._vault.root, path):
                        db.execute("DELETE FROM docs WHERE path = ?", (path,))

    def _reuse_unchanged(self, documents: list[IndexedNote], gone: set[str]) -> list[IndexedNote]:
        """Update the rows of notes that were only moved or touched, and return the others."""
        changed, reused = [], []
        for document in documents:
            same = self._store.db.rows("SELECT id, path FROM docs WHERE digest = ? LIMIT 50", document.digest)
            own = [row for row in same if row[1] == document.path] or [row for row in same if row[1] in gone]
            if own:
                gone.discard(own[0][1])
                reused.append((own[0], document))
            else:
                changed.append(document)
        if reused:
            with self._store.change() as db:
                for (doc_id, old_path), doc in reused:
                    sql = "SELECT 1 FROM docs WHERE id = ? AND path = ? AND digest = ?"
                    is_there = db.execute(sql, (doc_id, old_path, doc.digest)).fetchone()
                    if not (is_there and self._is_current(doc)):  # Another writer or an editor was quicker.
                        changed.append(doc)
                        continue
                    db.execute("DELETE FROM docs WHERE path = ? AND id != ?", (doc.path, doc_id))
                    sql = "UPDATE docs SET path = ?, stamp = ?, time = ? WHERE id = ?"
                    db.execute(sql, (doc.path, doc.stamp, doc.time, doc_id))
        return changed

    def _add(self, documents: Sequence[IndexedNote], terms: Iterable[dict[str, int]]) -> None:
        own_words = self._store.own_words()
        self._tokenizer.use_own_words(own_words)
        marks = [signatures.signature([single_spaced(doc.folded), doc.rest]) for doc in documents]
        contents = PartContents(*invert(terms), signatures.sliced(marks), [doc.labels for doc in documents])
        written = self._store.write(contents)
        with self._store.change() as db:
            doc_ids = [self._insert(db, doc) for doc in documents]
            db.execute("DELETE FROM docs WHERE path IS NULL")
            self._store.enter(db, written, doc_ids)
            if own_words != self._store.own_words():  # Another process has changed the words meanwhile.
                mark_stale(db, doc_ids)

    def _insert(self, db: sqlite3.Connection, doc: IndexedNote) -> int:
        """Enter a document and return its id.

        The segment needs an id even for a note that has changed since it was read. Its row gets no path, and `_add`
        then deletes it, which marks the document as dead.
        """
        path = doc.path if self._is_current(doc) else None
        db.execute("DELETE FROM docs WHERE path = ?", (path,))
        row = (path, doc.stamp, doc.digest, doc.title, doc.kind, doc.status, doc.source, doc.time)
        doc_id = db.execute("INSERT INTO docs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
        headings = json.dumps([(h.offset, h.level, h.text) for h in doc.headings], ensure_ascii=False)
        texts = (doc_id, headings, doc.folded, doc.text, doc.rest)
        db.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", texts)
        db.executemany("INSERT INTO facets VALUES (?, ?, ?)", [(*facet, doc_id) for facet in doc.facets()])
        return doc_id

    def _is_current(self, doc: IndexedNote) -> bool:
        """Return whether the file is as it was read. If not, another writer may have indexed the newer text."""
        return listing.stamp(self._vault.root / doc.path) in (doc.stamp, listing.UNAVAILABLE)


def _batches(stamps: dict[str, str]) -> Iterator[list[tuple[str, str]]]:
    batch, size, limit = [], 0, _FIRST_BATCH_BYTES
    for path, stamp in sorted(stamps.items(), key=lambda item: -listing.modified_in(item[1])):
        batch.append((path, stamp))
        size += listing.size_in(stamp)
        if size >= limit:
            yield batch
            batch, size, limit = [], 0, min(limit * _GROWTH, _LARGEST_BATCH_BYTES)
    if batch:
        yield batch

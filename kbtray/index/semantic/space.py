"""This module keeps the stored vectors in the memory of the model's process, and compares queries with them."""

import json

import numpy as np

from kbtray.index.semantic.encoder import unit
from kbtray.index.semantic.model import ModelInfo
from kbtray.index.semantic.records import LIKENESS, passage_type
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database

_ROWS_AT_ONCE = 512  # As floats, this many fit in the processor's cache.
_PRIOR_PASSAGES = 20  # An average counts this many zeros too, or a small vault would cancel itself out.
_TITLE_WEIGHT = 0.85  # Any two short texts look somewhat alike.
_TRANSLATIONS, _LEAST_LIKENESS = 5, 0.6


class Space:
    """A Space holds the notes' vectors, and measures how alike two are: the cosine after taking away the average
    of the passage's language.

    Left in, that average makes every note in the query's language look nearer than any in another.
    """

    def __init__(self, db: Database, info: ModelInfo) -> None:
        self._db = db
        self._info = info
        self._seen: object = None
        self._notes: dict[int, memoryview] = {}  # each note's passages, by the version of its row
        self._records: Numbers = np.zeros(0, LIKENESS)
        self._wholes: Numbers | None = None  # a vector for each note
        self._glossary_size = -1
        self._glossary: dict[bool, tuple[list[str], Numbers, Numbers]] = {}

    def refresh(self) -> None:
        """Load whatever has changed in the database since the last call."""
        with self._db.transaction(write=False):
            seen = (self._db.value("PRAGMA data_version"), self._db.value("SELECT generation FROM state"))
            if seen != self._seen:
                self._load_passages()
                self._load_glossary()
                self._seen = seen

    def passages_like(self, vector: Numbers) -> Numbers:
        """Return a record for each passage, with its likeness to the vector."""
        centred = unit(vector - self._averages)
        products = _products(self._passages["vector"], centred.T) / self._lengths[:, None]
        products -= (centred * self._averages).sum(axis=1)
        records = self._records.copy()
        in_own_language = np.where(self._passages["is_chinese"], products[:, 1], products[:, 0])
        records["likeness"] = in_own_language / self._centred_lengths
        records["likeness"][records["end"] == 0] *= _TITLE_WEIGHT
        return records

    def notes_like(self, vector: Numbers) -> Numbers:
        """Return the record of each note's best passage."""
        records = self.passages_like(vector)
        if not len(records):
            return records
        likeness = records["likeness"]
        highest_of_note = np.repeat(np.maximum.reduceat(likeness, self._firsts), self._counts)
        best = np.flatnonzero(likeness == highest_of_note)
        return records[best[np.searchsorted(best, self._firsts)]]

    def notes_like_note(self, doc_id: int) -> Numbers:
        """Return each note's likeness to this one, as wholes, so that no stray passage ties two together."""
        records: Numbers = self._records[self._firsts]
        if doc_id not in records["id"]:
            return records[:0]
        wholes = self.wholes()[1]
        records["likeness"] = wholes @ wholes[np.searchsorted(records["id"], doc_id)]
        return records

    def wholes(self) -> tuple[Numbers, Numbers]:
        """Return the ids of the notes, and a unit vector for each."""
        if self._wholes is None:
            wholes = np.zeros((len(self._firsts), self._info.dimensions), np.float32)
            notes = zip(self._firsts.tolist(), self._counts.tolist(), strict=True)
            for place, (first, count) in enumerate(notes):
                part = slice(first, first + count)
                own = self._passages[part]
                averages = self._averages.take(own["is_chinese"].view(np.int8), axis=0)
                wholes[place] = (own["vector"] / self._lengths[part, None] - averages).sum(axis=0)
            self._wholes = unit(wholes)
        return self._records["id"][self._firsts], self._wholes

    def translations(self, vectors: Numbers, *, into_chinese: bool) -> list[dict[str, float]]:
        """Return, for each word, the vault's nearest words in the other language, with weights from 0 to 1."""
        terms, known, lengths = self._glossary[into_chinese]
        weights = (_products(known, vectors.T) / lengths[:, None] - _LEAST_LIKENESS) / (1 - _LEAST_LIKENESS)
        found = []
        for column in weights.T:
            near = np.flatnonzero(column > 0)
            nearest = near[np.argsort(-column[near])[:_TRANSLATIONS]]
            found.append({terms[row]: float(column[row]) for row in nearest})
        return found

    def has_words(self, *, chinese: bool) -> bool:
        return bool(self._glossary[chinese][0])

    def _load_passages(self) -> None:
        sql = "SELECT id, version, is_chinese FROM meanings WHERE model = ? ORDER BY id"
        rows = self._db.rows(sql, self._info.fingerprint)
        if self._seen and [version for _, version, _ in rows] == list(self._notes):
            return
        kind = passage_type(self._info.dimensions)
        missing = json.dumps([doc_id for doc_id, version, _ in rows if version not in self._notes])
        sql = "SELECT version, passages FROM meanings WHERE id IN (SELECT value FROM json_each(?))"
        stored = self._notes | dict(self._db.rows(sql, missing))
        data = memoryview(b"".join(stored[version] for _, version, _ in rows))
        sizes = [len(stored[version]) for _, version, _ in rows]
        ends = np.cumsum(sizes, dtype=np.int64).tolist()
        self._notes = {
            row[1]: data[end - size : end] for row, size, end in zip(rows, sizes, ends, strict=True)
        }
        self._passages = np.frombuffer(data, kind)
        counts = np.array(sizes, np.int64) // kind.itemsize
        self._records = np.zeros(len(self._passages), LIKENESS)
        self._records["id"] = np.repeat([row[0] for row in rows], counts)
        self._records["is_chinese"] = np.repeat([row[2] for row in rows], counts)
        self._records[["start", "end"]] = self._passages[["start", "end"]]
        self._counts = counts[counts > 0]
        self._firsts = np.cumsum(self._counts) - self._counts
        self._wholes = None
        self._centre()

    def _centre(self) -> None:
        vectors, language = self._passages["vector"], self._passages["is_chinese"].astype(int)
        members = np.stack([1 - language, language]).astype(np.float32)
        shares = members / (members.sum(axis=1, keepdims=True) + _PRIOR_PASSAGES)
        self._lengths = np.empty(len(vectors), np.float32)
        self._averages = np.zeros((2, self._info.dimensions), np.float32)
        for part in _parts(len(vectors)):
            self._lengths[part] = _lengths(floats := vectors[part].astype(np.float32))
            self._averages += (shares[:, part] / self._lengths[part]) @ floats
        towards = (_products(vectors, self._averages.T) * members.T).sum(axis=1) / self._lengths
        self._centred_lengths = np.sqrt(1 - 2 * towards + (self._averages**2).sum(axis=1)[language])

    def _load_glossary(self) -> None:
        size = self._db.value("SELECT count(*) FROM glossary WHERE model = ?", self._info.fingerprint)
        if size == self._glossary_size:
            return
        for chinese in (False, True):
            sql = "SELECT term, vector FROM glossary WHERE model = ? AND is_chinese = ?"
            rows = self._db.rows(sql, self._info.fingerprint, chinese)
            data = b"".join(vector for _, vector in rows)
            vectors = np.frombuffer(data, np.int8).reshape(-1, self._info.dimensions)
            self._glossary[chinese] = ([row[0] for row in rows], vectors, _lengths(vectors))
        self._glossary_size = size


def _parts(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]


def _products(rows: Numbers, columns: Numbers) -> Numbers:
    products = np.empty((len(rows), columns.shape[1]), np.float32)
    for part in _parts(len(rows)):
        products[part] = rows[part].astype(np.float32) @ columns
    return products


def _lengths(rows: Numbers) -> Numbers:
    lengths: Numbers = np.sqrt(np.vecdot(rows, rows, dtype=np.float32))
    return lengths

"""This module keeps the stored vectors in the memory of the model's process, and compares queries with them."""

import json

import numpy as np

from kbtray.index.semantic.model import ModelInfo
from kbtray.index.semantic.records import (
    LIKENESS,
    OF_AN_ANSWER,
    Averages,
    passage_type,
    unit,
    vector_type,
    whole_vector,
)
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database

_ROWS_AT_ONCE = 512  # As floats, this many fit in the processor's cache.
_TITLE_WEIGHT = 0.85  # Any two short texts look somewhat alike.
_TRANSLATIONS = 5
_LEAST_TRANSLATION = 0.45  # of the cosine that a word typically has with its translation


class Space:
    """A Space holds the notes' centred vectors, and measures how like each is to a query or to another note."""

    def __init__(self, db: Database, info: ModelInfo) -> None:
        self._db = db
        self._info = info
        self._averages = Averages(info)
        self._seen: object = None
        self._notes: dict[int, memoryview] = {}  # each note's passages, by the version of its row
        self._records: Numbers = np.zeros(0, LIKENESS)
        self._wholes: Numbers | None = None  # a vector for each note
        self._glossary_size = -1
        self._glossary: dict[bool, tuple[list[str], Numbers]] = {}

    def refresh(self) -> None:
        """Load whatever has changed in the database since the last call."""
        with self._db.transaction(write=False):
            seen = (self._db.value("PRAGMA data_version"), self._db.value("SELECT generation FROM state"))
            if seen != self._seen:
                self._load_passages()
                self._load_glossary()
                self._seen = seen

    def passages_like(self, vector: Numbers, doc_ids: list[int] | None = None) -> Numbers:
        """Return a record for each passage of these notes, or of all, with its likeness to the vector."""
        chosen = slice(None) if doc_ids is None else np.isin(self._records["id"], doc_ids)
        records: Numbers = self._records[chosen].copy()
        if len(records):
            passages = self._passages[chosen]
            cosines = _cosines(passages, unit(vector - self._averages.of_passages))
            in_own_language = np.where(passages["is_chinese"], cosines[:, 1], cosines[:, 0])
            records["likeness"] = in_own_language * (OF_AN_ANSWER / self._info.calibration.answer)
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
        """Return each note's cosine with this one, as wholes, so that no stray passage ties two together."""
        records: Numbers = self._records[self._firsts]
        if doc_id not in records["id"]:
            return records[:0]
        if self._wholes is None:
            self._wholes = np.stack([whole_vector(own) for own in np.split(self._passages, self._firsts[1:])])
        records["likeness"] = self._wholes @ self._wholes[np.searchsorted(records["id"], doc_id)]
        return records

    def translations(self, vectors: Numbers, *, into_chinese: bool) -> list[dict[str, float]]:
        """Return, for each word, the vault's nearest words in the other language, with weights from 0 to 1."""
        terms, known = self._glossary[into_chinese]
        least = _LEAST_TRANSLATION * self._info.calibration.translation
        cosines = _cosines(known, unit(vectors - self._averages.of_words[int(not into_chinese)]))
        found = []
        for column in (cosines.T - least) / (1 - least):
            near = np.flatnonzero(column > 0)
            nearest = near[np.argsort(-column[near])[:_TRANSLATIONS]]
            found.append({terms[row]: float(column[row]) for row in nearest})
        return found

    def has_words(self, *, chinese: bool) -> bool:
        return bool(self._glossary[chinese][0])

    def _load_passages(self) -> None:
        sql = "SELECT id, version, is_chinese FROM meanings WHERE model = ? ORDER BY id"
        rows = self._db.rows(sql, self._info.label)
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
        lengths = self._passages["end"][self._firsts + self._counts - 1]
        self._records["length"] = np.repeat(lengths, self._counts)
        self._wholes = None

    def _load_glossary(self) -> None:
        size = self._db.value("SELECT count(*) FROM glossary WHERE model = ?", self._info.label)
        if size == self._glossary_size:
            return
        for chinese in (False, True):
            sql = "SELECT term, vector FROM glossary WHERE model = ? AND is_chinese = ?"
            rows = self._db.rows(sql, self._info.label, chinese)
            vectors = np.frombuffer(b"".join(row[1] for row in rows), vector_type(self._info.dimensions))
            self._glossary[chinese] = ([row[0] for row in rows], vectors)
        self._glossary_size = size


def _cosines(stored: Numbers, vectors: Numbers) -> Numbers:
    """Return the cosine of each stored vector with each of these unit vectors."""
    products = np.empty((len(stored), len(vectors)), np.float32)
    for start in range(0, len(stored), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        products[part] = stored["values"][part].astype(np.float32) @ vectors.T
    products *= stored["scale"][:, None]
    return products

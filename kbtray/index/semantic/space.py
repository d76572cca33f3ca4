"""This module keeps the stored vectors in the memory of the model's process, and compares queries with them."""

import json
import sqlite3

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
_NOTE = np.dtype([("id", "i8"), ("version", "i8"), ("is_chinese", "?"), ("count", "i8")])


class Space:
    """A Space holds the notes' centred vectors, and measures how like each is to a query or to another note."""

    def __init__(self, db: Database, info: ModelInfo) -> None:
        self._db = db
        self._info = info
        self._averages = Averages(info)
        self._seen: object = None
        self._versions: Numbers = np.zeros(0)  # of all rows, with those that have no passages
        self._notes: Numbers = np.zeros(0, _NOTE)  # in the order of their ids
        self._passages: Numbers = np.zeros(0, passage_type(info.dimensions))  # of each of those in turn
        self._records: Numbers = np.zeros(0, LIKENESS)
        self._wholes: Numbers | None = None  # a vector for each note
        self._latest: tuple[bytes, Numbers] | None = None  # a query's vector, and its answer
        self._glossary_size = -1
        self._glossary: dict[bool, tuple[list[str], Numbers]] = {}

    @property
    def is_empty(self) -> bool:
        return not len(self._passages)

    def refresh(self) -> None:
        """Load whatever has changed in the database since the last call."""
        with self._db.transaction(write=False) as db:
            seen = (self._db.value("PRAGMA data_version"), self._db.value("SELECT generation FROM state"))
            if seen != self._seen:
                self._load_passages(db)
                self._load_glossary()
                self._seen = seen

    def passages_like(self, vector: Numbers, doc_ids: list[int] | None = None) -> Numbers:
        """Return a record for each passage of these notes, or of all, with its likeness to the vector."""
        chosen = slice(None) if doc_ids is None else np.isin(self._records["id"], doc_ids)
        records: Numbers = self._records[chosen].copy()
        passages = self._passages[chosen]
        cosines = _cosines(passages, unit(vector - self._averages.of_passages))
        likeness = np.where(passages["is_chinese"], cosines[:, 1], cosines[:, 0])
        likeness[records["end"] == 0] *= _TITLE_WEIGHT
        records["likeness"] = likeness * (OF_AN_ANSWER / self._info.calibration.answer)
        return records

    def notes_like(self, vector: Numbers) -> Numbers:
        """Return the record of each note's best passage. The latest are kept, since a query often comes twice."""
        if not (self._latest and self._latest[0] == vector.tobytes()):
            records = self.passages_like(vector)
            likeness = np.ascontiguousarray(records["likeness"])
            highest = np.repeat(np.maximum.reduceat(likeness, self._firsts), self._notes["count"])
            best = np.flatnonzero(likeness == highest)
            self._latest = vector.tobytes(), records[best[np.searchsorted(best, self._firsts)]]
        return self._latest[1]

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

    def _load_passages(self, db: sqlite3.Connection) -> None:
        """Read the rows that are new, and drop those that are gone."""
        sql = "SELECT id, version, is_chinese, 0 FROM meanings WHERE model = ? ORDER BY id"
        notes = np.fromiter(db.execute(sql, (self._info.label,)), _NOTE)
        if self._seen and np.array_equal(notes["version"], self._versions):
            return
        self._versions = notes["version"]
        stays = np.isin(self._notes["version"], notes["version"])
        new = notes[~np.isin(notes["version"], self._notes["version"])]
        # Each row goes straight into one buffer, since a second copy of a large vault's would take as long again.
        data, sizes = bytearray(self._passages[np.repeat(stays, self._notes["count"])].data), []
        sql = "SELECT passages FROM meanings WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
        for (row,) in db.execute(sql, (json.dumps(new["id"].tolist()),)):
            data += row
            sizes.append(len(row))
        new["count"] = np.array(sizes) // self._passages.itemsize
        notes = np.concatenate([self._notes[stays], new[new["count"] > 0]])
        self._passages = np.frombuffer(data, self._passages.dtype)
        if (np.diff(notes["id"]) < 0).any():
            self._passages = self._passages[np.argsort(np.repeat(notes["id"], notes["count"]), kind="stable")]
        self._notes = notes[np.argsort(notes["id"])]
        self._describe_passages()

    def _describe_passages(self) -> None:
        counts = self._notes["count"]
        self._firsts = np.cumsum(counts) - counts
        of_notes = np.zeros(len(counts), LIKENESS)
        of_notes[["id", "is_chinese"]] = self._notes[["id", "is_chinese"]]
        of_notes["length"] = self._passages["end"][self._firsts + counts - 1]
        self._records = np.repeat(of_notes, counts)
        self._records["start"], self._records["end"] = self._passages["start"], self._passages["end"]
        self._wholes = self._latest = None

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

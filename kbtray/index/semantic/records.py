"""This module defines how vectors are stored, and what the searcher and the model's process say to each other."""

import re
from typing import Any

import msgspec
import numpy as np

from kbtray.index.semantic.model import ModelInfo
from kbtray.index.storage.segments import Numbers
from kbtray.text.words import characters

_LETTERS = re.compile(r"[^\W\d_]")
# With any model, a passage's likeness to a query is about 0 if they are unrelated, and about this if it is an answer.
OF_AN_ANSWER = 0.5
# A reply has one such record for each note, or for each passage of some notes. Its last two fields are the note's.
LIKENESS = np.dtype(
    [
        ("id", "i8"),
        ("likeness", "f4"),
        ("start", "i4"),
        ("end", "i4"),
        ("is_chinese", "?"),
        ("length", "i4"),
    ]
)


class Averages:
    """Averages holds a model's average vectors, as a row for English and a row for Chinese."""

    def __init__(self, info: ModelInfo) -> None:
        averages = np.frombuffer(info.calibration.averages, np.float32)
        self.of_passages, self.of_words = averages.reshape(2, -1, info.dimensions)


def vector_type(dimensions: int) -> np.dtype[Any]:
    """Return the layout of a stored vector: a byte for each value, and the factor that restores them."""
    return np.dtype([("scale", "f4"), ("values", "i1", dimensions)])


def passage_type(dimensions: int) -> np.dtype[Any]:
    """Return the layout of a stored passage. A note's title is stored as a passage of no length."""
    return np.dtype([("start", "i4"), ("end", "i4"), ("is_chinese", "?"), *vector_type(dimensions).descr])


def quantised(rows: Numbers, largest: int = 127) -> Numbers:
    """Return the rows as stored vectors, whose values are whole numbers up to `largest`."""
    rows = rows.astype(np.float32)
    stored = np.empty(len(rows), vector_type(rows.shape[1]))
    stored["scale"] = np.maximum(np.abs(rows).max(axis=1), 1e-12) / np.float32(largest)
    stored["values"] = np.rint(rows / stored["scale"][:, None])
    return stored


def restored(stored: Numbers) -> Numbers:
    rows: Numbers = stored["values"] * stored["scale"][..., None]
    return rows


def unit(vectors: Numbers) -> Numbers:
    """Scale each vector to a length of one."""
    scaled: Numbers = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def whole_vector(passages: Numbers) -> Numbers:
    """Return the unit vector of a whole note."""
    return unit(passages["scale"] @ passages["values"])


def is_chinese(text: str) -> bool:
    """Tell whether a tenth of the letters are Chinese. Chinese writing is full of English, but not the reverse."""
    return 10 * len(characters(text)) > len(_LETTERS.findall(text))


class ModelRequest(msgspec.Struct, frozen=True):
    """A ModelRequest asks how much each note, or each passage of some notes, is like a text or another note."""

    text: str = ""
    words: list[str] = []  # to translate
    passages_of: list[int] | None = None  # answer for each passage of these notes, not for each note
    like_note: int | None = None  # Compare with this note instead of with `text`.


class ModelReply(msgspec.Struct, frozen=True):
    """A ModelReply says how close in meaning each note or passage is to the request, packed as `LIKENESS` records.

    It also translates the request's words.
    """

    records: bytes = b""
    translations: list[dict[str, float]] = []  # for each word: terms of the other language, and how sure
    spread: float = 1  # This is the model's, from its `Calibration`.

    @property
    def likenesses(self) -> Numbers:
        """Return the records, which are in the order of their ids."""
        return np.frombuffer(self.records, LIKENESS)

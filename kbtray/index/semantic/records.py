"""This module defines how vectors are stored, and what the searcher and the model's process say to each other."""

import re
from typing import Any

import msgspec
import numpy as np

from kbtray.index.storage.segments import Numbers
from kbtray.text.words import characters

_LETTERS = re.compile(r"[^\W\d_]")
# A reply has one such record for each note, or for each passage of some notes.
LIKENESS = np.dtype([("id", "i8"), ("likeness", "f4"), ("start", "i4"), ("end", "i4"), ("is_chinese", "?")])


def passage_type(dimensions: int) -> np.dtype[Any]:
    """Return the layout of a stored passage. A note's title is stored as a passage of no length."""
    return np.dtype([("start", "i4"), ("end", "i4"), ("is_chinese", "?"), ("vector", "i1", dimensions)])


def quantised(vectors: Numbers) -> Numbers:
    """Return the vectors as bytes, which keep only their directions."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    rounded: Numbers = np.rint(vectors * (127 / largest)).astype(np.int8)
    return rounded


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

    @property
    def likenesses(self) -> Numbers:
        """Return the records, which are in the order of their ids."""
        return np.frombuffer(self.records, LIKENESS)

"""How vectors are stored, and what the searcher and the model's process say to each other."""

import re
from typing import Any

import msgspec
import numpy as np

from kbtray.index.storage.segments import Numbers
from kbtray.text.words import characters

_LETTERS = re.compile(r"[^\W\d_]")
# For each note, or for each passage of some notes.
LIKENESS = np.dtype([("id", "i8"), ("likeness", "f4"), ("start", "i4"), ("end", "i4"), ("is_chinese", "?")])


def passage_type(dimensions: int) -> np.dtype[Any]:
    """A note's title is stored as a passage of no length."""
    return np.dtype([("start", "i4"), ("end", "i4"), ("is_chinese", "?"), ("vector", "i1", dimensions)])


def quantised(vectors: Numbers) -> Numbers:
    """Only their directions are kept."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    rounded: Numbers = np.rint(vectors * (127 / largest)).astype(np.int8)
    return rounded


def is_chinese(text: str) -> bool:
    """Chinese writing is full of English terms and code, while English has next to no Chinese."""
    return 10 * len(characters(text)) > len(_LETTERS.findall(text))


class ModelRequest(msgspec.Struct, frozen=True):
    text: str = ""
    words: list[str] = []  # to translate
    passages_of: list[int] | None = None  # answer for each passage of these notes, not for each note
    like_note: int | None = None  # in place of a text


class ModelReply(msgspec.Struct, frozen=True):
    records: bytes = b""
    translations: list[dict[str, float]] = []  # for each word: terms of the other language, and how sure

    @property
    def likenesses(self) -> Numbers:
        """In the order of their ids."""
        return np.frombuffer(self.records, LIKENESS)

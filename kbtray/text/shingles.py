"""This module measures how much wording two texts share, with hashes that the index can store and look up.

A shingle is a run of a few characters. Texts that are nearly the same have most of their shingles in common.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LENGTH = 8
_SKETCH = 8
_SHORTEST_TEXT, _ENOUGH_TEXT = 80, 100_000
_NOT_WORDS = re.compile(r"\W+")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def shingles(folded: str) -> NDArray[Any]:
    """Return the sorted hashes of the text's shingles, ignoring spacing and punctuation. A short text has none."""
    text = _NOT_WORDS.sub("", folded[:_ENOUGH_TEXT])
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    hashes = np.zeros(len(codes) - _LENGTH + 1 if len(codes) >= _SHORTEST_TEXT else 0, np.uint64)
    for place in range(_LENGTH):
        hashes = (hashes ^ codes[place : place + len(hashes)]) * _MIXER
    hashes.sort()
    return np.concatenate([hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]])


def sketch(folded: str) -> list[str]:
    """Return the lowest few hashes. Texts that have much in common are likely to share some of these too."""
    return [f"{value:x}" for value in shingles(folded)[:_SKETCH].tolist()]


def overlap(first: NDArray[Any], second: NDArray[Any]) -> float:
    """Return the share of the longer text's shingles that the other has too."""
    return len(np.intersect1d(first, second, assume_unique=True)) / max(len(first), len(second), 1)

"""This module keeps the words of a part's notes as they are spelled, so that a misspelt word can find its neighbours.

Terms would not do, since many are stems. The words stay on disk, and are read only for a word that no note has.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from kbtray.index.storage.segments import Numbers

SHORTEST = 4
_WORD = re.compile(f"[a-z]{{{SHORTEST},}}")
_WORDS, _LETTERS = "words.txt", "letters.bin"
# For each word, this has a bit for each letter that is in it, and the offset of the line break after it.
_ENTRY = np.dtype([("letters", "<u4"), ("end", "<u4")])


def words_in(folded_texts: Iterable[str]) -> Iterator[str]:
    for text in folded_texts:
        yield from _WORD.findall(text)


class Vocabulary:
    """A Vocabulary is the two files in which one part of the index lists its words in Latin letters."""

    def __init__(self, folder: Path) -> None:
        self._words, self._letters = folder / _WORDS, folder / _LETTERS

    def write(self, words: Iterable[str]) -> None:
        lines = "".join(f"{word}\n" for word in sorted(set(words))).encode()
        self._words.write_bytes(lines)
        _entries(lines).tofile(self._letters)

    def all(self) -> list[str]:
        return self._words.read_text("ascii").split()

    def containing(self, fragment: str) -> Iterator[str]:
        """Yield the words that have these letters in a row."""
        lines, end = self._words.read_bytes(), 0
        while (found := lines.find(fragment.encode(), end)) >= 0:
            end = lines.index(b"\n", found)
            yield lines[lines.rfind(b"\n", 0, found) + 1 : end].decode()

    def resembling(self, word: str, slips: int, *, is_begun: bool) -> list[str]:
        """Return every word within so many slips of this one, among others that only have much the same letters.

        If it `is_begun` and not finished, the longer words with its first letter that may start like it come too.
        """
        entries, own = np.fromfile(self._letters, _ENTRY), _entries(f"{word}\n".encode())["letters"][0]
        # A slip adds at most one letter to a word, and takes away at most one.
        lacking = np.bitwise_count(own & ~entries["letters"])
        places = np.flatnonzero(lacking <= slips)
        ends = entries["end"][places].astype(np.int64)
        starts = np.where(places > 0, entries["end"][places - 1] + 1, 0)
        longer_by = ends - starts - len(word)
        fits = (abs(longer_by) <= slips) & (np.bitwise_count(entries["letters"][places] & ~own) <= slips)
        lines = self._words.read_bytes()
        if is_begun:
            has_initial = np.frombuffer(lines, np.uint8)[starts] == ord(word[0])
            fits |= has_initial & (longer_by > 0) & (lacking[places] <= 1)
        return [lines[start:end].decode() for start, end in np.column_stack([starts, ends])[fits].tolist()]


def _entries(lines: bytes) -> Numbers:
    codes = np.frombuffer(lines, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    entries = np.zeros(len(ends), _ENTRY)
    if len(ends):
        bits = np.where(codes == ord("\n"), 0, np.uint32(1) << (codes & 31))
        entries["letters"], entries["end"] = np.bitwise_or.reduceat(bits, np.append(0, ends[:-1] + 1)), ends
    return entries

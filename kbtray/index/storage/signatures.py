"""This module tells which notes may hold a fragment of text, however that was cut into words.

Terms cannot find a fragment that starts or ends inside a word, and reading every note would be too slow. So each
note has a signature: a Bloom filter of its short runs of characters. A segment stores its signatures with a row for
each bit and a column for each note, so a query reads only a few rows. A yes must be checked against the text, but a
no is certain.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from kbtray.index.storage.segments import Numbers
from kbtray.index.storage.term_table import reader_of

FILE = "signatures.bin"
_ROW_BITS = 14
_ROWS = 1 << _ROW_BITS
_LATIN_RUNS = (3, 6)  # Two letters say far less than two Chinese characters, so longer runs are added.
_LATIN_RUN = re.compile("[\x00-\u07ff]{3}")
_MIXER = np.uint32(0x9E3779B1)
_CHARACTERS_AT_ONCE = 1 << 20
_ROWS_AT_ONCE, _NOTES_AT_ONCE = 256, 512
_ENOUGH_ROWS = 24


def signature(texts: Iterable[str]) -> Numbers:
    """Return the packed Bloom filter of one note's texts."""
    bits = np.zeros(_ROWS, bool)
    for text in texts:
        for start in range(0, len(text), _CHARACTERS_AT_ONCE):
            bits[_rows(text[start : start + _CHARACTERS_AT_ONCE + max(_LATIN_RUNS)])] = True
    return np.packbits(bits)


def rows_of(fragment: str) -> list[int]:
    """Return some of the bits that a note with this fragment must have, taken from along its whole length."""
    rows: list[int] = _rows(fragment, max(_LATIN_RUNS) if _LATIN_RUN.search(fragment) else 2).tolist()
    return rows[:: -(len(rows) // _ENOUGH_ROWS + 1)]  # The longer runs rule out more, and so come first.


def sliced(signatures: Sequence[Numbers]) -> Iterator[bytes]:
    """Yield the contents of a segment's file, in which each note's signature has become a column."""
    starts = range(0, len(signatures), _NOTES_AT_ONCE)
    blocks = (signatures[start : start + _NOTES_AT_ONCE] for start in starts)
    yield np.hstack([np.packbits(np.unpackbits(block, axis=1).T, axis=1) for block in blocks]).tobytes()


def joined(files: Sequence["SignatureFile"], alive: Numbers) -> Iterator[bytes]:
    """Yield the contents of a merged segment's file, which has the columns of the living documents."""
    for row in range(0, _ROWS, _ROWS_AT_ONCE):
        bits = np.hstack([file.read(row, _ROWS_AT_ONCE) for file in files])
        yield np.packbits(bits.compress(alive, axis=1), axis=1).tobytes()


class SignatureFile:
    """A SignatureFile reads one segment's Bloom filters, which tell which notes may hold a fragment of text."""

    def __init__(self, folder: Path, count: int, *, in_memory: bool) -> None:
        file = folder / FILE
        self._file = io.BytesIO(file.read_bytes()) if in_memory else file.open("rb", buffering=0)
        self._read_at = reader_of(self._file, in_memory=in_memory)
        self._count = count
        self._width = (count + 7) // 8

    def having(self, rows: Iterable[int]) -> Numbers:
        """Return, for each note, whether it has all these bits."""
        common = -1
        for row in rows:
            if not (common := common & int.from_bytes(self._bytes(row, 1))):
                break
        packed = np.frombuffer(common.to_bytes(self._width), np.uint8)
        return np.unpackbits(packed, count=self._count).view(bool)

    def read(self, row: int, rows: int) -> Numbers:
        packed = np.frombuffer(self._bytes(row, rows), np.uint8).reshape(rows, self._width)
        return np.unpackbits(packed, axis=1, count=self._count)

    def close(self) -> None:
        self._file.close()

    def _bytes(self, row: int, rows: int) -> bytes:
        if len(data := self._read_at(rows * self._width, row * self._width)) < rows * self._width:
            raise EOFError
        return data


def _rows(text: str, longest: int = max(_LATIN_RUNS)) -> Numbers:
    """Return the bits that a text sets: one for each character, two for each pair, and one for each longer Latin run.

    A hyphen counts as a space. The hashes decide what is on disk, so any change to them needs a new `store.VERSION`.
    """
    codes = np.frombuffer(text.replace("-", " ").encode("utf-32-le"), np.uint32)
    hashes, widest = codes * _MIXER, codes
    found: list[Numbers] = [hashes]
    for length in range(2, longest + 1):
        last = codes[length - 1 :]
        hashes, widest = ((hashes[:-1] >> 7) ^ hashes[:-1] ^ last) * _MIXER, widest[:-1] | last
        if length == 2:
            found += [hashes, hashes << _ROW_BITS]
        elif length in _LATIN_RUNS:
            found.append(hashes[widest < 0x800])
    rows: Numbers = np.concatenate(found) >> (32 - _ROW_BITS)
    return rows

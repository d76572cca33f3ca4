"""This module looks terms up in a segment's table, which Whoosh has written and opened.

Whoosh's own reader takes five or more buffered reads for a term, and a query has dozens of terms in each segment.
"""

import os
import struct
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

_SLOT, _SLOTS_AT_ONCE = struct.Struct("!Iq"), 8  # a key's hash, and the offset of its record
_SIZES = struct.Struct("!ii")  # A record has the sizes of its key and its entry, and then those.
_LONGEST_ENTRY = 64
_BLOCK = (
    8192  # This is room for many records, and for the longest: a name has at most eight words of 64 letters.
)

ReadAt = Callable[[int, int], bytes]  # It takes a size and an offset.


def reader_of(file: IO[bytes], *, in_memory: bool) -> ReadAt:
    """Return a function that reads a part of the file, with one system call where the system has one for that."""
    if not in_memory and hasattr(os, "pread"):
        return partial(os.pread, file.fileno())

    def read_at(size: int, offset: int) -> bytes:
        file.seek(offset)
        return file.read(size)

    return read_at


class TermTable:
    """A TermTable gives the entries of Whoosh's `OrderedHashReader` by their keys."""

    def __init__(self, table: Any, *, in_memory: bool) -> None:
        self._table = table
        self._read_at = reader_of(table.dbfile.file, in_memory=in_memory)

    def entry(self, key: bytes) -> bytes | None:
        hashed = self._table.hashfn(key)
        start, slots = self._table.tables[hashed & 255]
        first = (hashed >> 8) % (slots or 1)
        run = self._read_at(min(slots - first, _SLOTS_AT_ONCE) * _SLOT.size, start + first * _SLOT.size)
        for other, place in _SLOT.iter_unpack(run):
            if not place:
                return None
            if other == hashed:
                record = self._read_at((end := _SIZES.size + len(key)) + _LONGEST_ENTRY, place)
                key_size, entry_size = _SIZES.unpack_from(record)
                if key_size == len(key) and record.startswith(key, _SIZES.size):
                    return record[end : end + entry_size]
        found: bytes | None = self._table.get(key)  # The slots go on, or round to the table's start.
        return found

    def keys_starting(self, prefix: bytes) -> Iterator[bytes]:
        """Yield the keys that start with the prefix, in order."""
        place = self._place(
            bisect_left(range(self._table.indexlen), prefix, key=partial(self._key, len(prefix)))
        )
        while place < self._table.endofdata:
            block, done = self._read_at(_BLOCK, place), 0
            while done < _BLOCK // 2 and place + done < self._table.endofdata:
                key_size, entry_size = _SIZES.unpack_from(block, done)
                done += _SIZES.size
                if not (key := block[done : done + key_size]).startswith(prefix):
                    return
                yield key
                done += key_size + entry_size
            place += done

    def _place(self, number: int) -> int:
        """Return the offset of the record that has this number in the order of the keys, or else the end of all."""
        table = self._table
        if number == table.indexlen:
            return int(table.endofdata)
        return int.from_bytes(self._read_at(table.indexsize, table.indexbase + number * table.indexsize))

    def _key(self, most: int, number: int) -> bytes:
        """Return at most so many bytes of a record's key."""
        record = self._read_at(_SIZES.size + most, self._place(number))
        return record[_SIZES.size :][: _SIZES.unpack_from(record)[0]]

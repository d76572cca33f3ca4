"""This module writes and reads Whoosh segments a whole posting list at a time. No other module imports Whoosh.

A posting list says which documents hold a term, and how often. Whoosh's own writer and searcher take a step in
Python for each posting, which is too slow for searching as the user types. So this module works one level down, on
Whoosh's codec: it writes each list as a single block, which NumPy can take whole.

That needs private members of the codec, which is why Whoosh's version is pinned. The files are still in Whoosh's
format, and a test checks that its own searcher opens them and gives the same scores.

A segment never changes. It holds pickles, so one from the vault or from another computer must never be opened.
"""

import itertools
import operator
import os
import pickle
import struct
import warnings
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbtray.index.storage.term_table import TermTable, reader_of

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # WORKAROUND: Whoosh gives SyntaxWarnings when it is first compiled.
    from whoosh import fields, formats
    from whoosh.codec import whoosh3
    from whoosh.filedb.filestore import FileStorage, RamStorage
    from whoosh.reading import SegmentReader
    from whoosh.util.numeric import byte_to_length

FIELD = "text"
SCHEMA = fields.Schema(**{FIELD: fields.FieldType(formats.Existence(), None, scorable=True)})
_NAME = "notes"
_LONG_LIST = 48  # A list with more postings than this is stored as arrays.
_PROTOCOL = 5
_FIELD_KEY = bytes(2)  # A term's key starts with the number of its field, and the only field is number 0.
_BLOCK_SIZE = struct.Struct("!i")
_EXTENT = struct.Struct("!qi")  # A term's entry ends with the offset and the length of its posting list.
_SUMMARY_START = len(whoosh3.WHOOSH3_HEADER_MAGIC) + _BLOCK_SIZE.size
_FRAME = struct.Struct("<3xQ")  # A short pickle opens with the size of all that follows.
_LENGTHS = np.array([byte_to_length(byte) for byte in range(256)], np.float32)

Numbers = NDArray[Any]
Postings = tuple[Numbers, Numbers]  # document numbers in order, and the term's frequency in each


class _ListWriter(whoosh3.W3PostingsWriter):
    """A _ListWriter writes each posting list as one block, with arrays where Whoosh would write tuples."""

    def set_list(self, documents: Numbers, frequencies: Numbers) -> None:
        """Take a term's whole list at once. As in Whoosh, documents are stored as the gaps between their numbers."""
        self._ids, self._weights = documents.tolist(), frequencies.tolist()
        self._minlength, self._maxlength, self._maxweight = 1, 1, max(self._weights)
        if len(documents) > _LONG_LIST:
            self._block: object = (_narrowest(np.diff(documents, prepend=0)), _narrowest(frequencies), None)
        else:
            self._block = (list(map(operator.sub, self._ids, [0, *self._ids])), self._weights, None)

    def _write_block(self, last: bool = True) -> None:
        """Write the block in Whoosh's layout: a header, the size, a pickled summary and the pickled data.

        Whoosh's own method uses an old pickle protocol, which would spell an array out number by number. The
        summary holds the count, the last document, the highest frequency, 0 for no compression, and two lengths
        that are unused.
        """
        self._terminfo.add_block(self)
        data = pickle.dumps(self._block, _PROTOCOL)
        summary = pickle.dumps((len(self._ids), self._ids[-1], self._maxweight, 0, 1, 1), _PROTOCOL)
        size = _BLOCK_SIZE.pack(-len(summary) - len(data))  # A negative size marks a list's last block.
        self._postfile.write(whoosh3.WHOOSH3_HEADER_MAGIC + size + summary + data)


class _Codec(whoosh3.W3Codec):
    def postings_writer(self, dbfile: Any, byteids: bool = False) -> _ListWriter:
        return _ListWriter(dbfile, blocklimit=self._blocklimit)


def write_segment(folder: Path, lengths: Numbers, postings: Iterable[tuple[str, Postings]]) -> None:
    """Write a segment into a new folder, from each document's length and each term's postings, sorted by term."""
    folder.mkdir(parents=True)
    codec, storage = _Codec(), FileStorage(str(folder))
    segment = whoosh3.W3Segment(codec, _NAME, len(lengths), segid="0")
    documents = codec.per_document_writer(storage, segment)
    for number, length in enumerate(lengths.tolist()):
        documents.start_doc(number)
        documents.add_field(FIELD, SCHEMA[FIELD], None, length)
        documents.finish_doc()
    documents.close()
    terms = codec.field_writer(storage, segment)
    try:
        terms.start_field(FIELD, SCHEMA[FIELD])
        for term, (numbers, frequencies) in postings:
            terms.start_term(term.encode())
            terms._postwriter.set_list(numbers, frequencies)
            terms.finish_term()
        terms.finish_field()
    finally:
        terms.close()


def checksum(folder: Path) -> int:
    """Return a checksum of the folder's files. Whoosh never flushes or checks them, so damage could hide a word."""
    total = 0
    for file in sorted(folder.glob("*.*")):
        if file.is_file():
            with file.open("rb") as stream:
                while block := stream.read(1 << 20):
                    total = zlib.crc32(block, total)
    return total


def new_name() -> str:
    return os.urandom(8).hex()


class Segment:
    """A Segment is one Whoosh segment, open for reading. Only one thread at a time may use it.

    Its documents are numbered from 0, and `doc_ids` gives each one's id in the database. Whoosh would keep the
    segment's size and total length in a table of contents, but here they come from the database too.
    """

    def __init__(self, folder: Path, doc_ids: Numbers, lengths: Numbers, *, in_memory: bool) -> None:
        self.doc_ids = doc_ids
        self.lengths = lengths
        segment = whoosh3.W3Segment(whoosh3.W3Codec(), _NAME, len(doc_ids), segid="0")
        segment._fieldlengths = {FIELD: int(lengths.sum())}
        storage = _copied(folder) if in_memory else FileStorage(str(folder))
        self.reader = SegmentReader(storage, SCHEMA, segment)
        self._terms = self.reader._terms
        self._table = TermTable(self._terms._tindex, in_memory=in_memory)
        self._read_list = reader_of(self._terms._postfile.file, in_memory=in_memory)

    @cached_property
    def stored_lengths(self) -> Numbers:
        """Return the documents' lengths as Whoosh rounds them to one byte, so that the scores match Whoosh's."""
        return _LENGTHS[np.minimum(np.searchsorted(_LENGTHS, self.lengths), 255)]

    def postings(self, term: str, first: int = 0) -> Postings | None:
        """Return a term's list, with the documents numbered from `first`."""
        entry = self._table.entry(_FIELD_KEY + term.encode())
        return self._read(entry, first) if entry else None

    def all_postings(self) -> Iterator[tuple[str, Postings]]:
        for key, entry in self._terms._tindex.items():
            yield key.removeprefix(_FIELD_KEY).decode(), self._read(entry)

    def terms_from(self, prefix: str) -> Iterator[str]:
        """Yield the terms that start with the prefix, in order."""
        for key in self._table.keys_starting(_FIELD_KEY + prefix.encode()):
            yield key.removeprefix(_FIELD_KEY).decode()

    def close(self) -> None:
        self.reader.close()

    def _read(self, entry: bytes, first: int = 0) -> Postings:
        """Return an entry's posting list, in one read.

        Whoosh's matcher takes five, and most of a query's time.
        """
        offset, size = _EXTENT.unpack(entry[-_EXTENT.size :])
        block = self._read_list(size, offset)
        (summary_size,) = _FRAME.unpack_from(block, _SUMMARY_START)
        gaps, frequencies, _ = pickle.loads(block[_SUMMARY_START + _FRAME.size + summary_size :])
        numbers = np.array(gaps, np.int32)
        numbers[0] += first
        return np.add.accumulate(numbers, out=numbers), np.asarray(frequencies)


def invert(documents: Iterable[dict[str, int]]) -> tuple[Numbers, Iterator[tuple[str, Postings]]]:
    """Turn each document's term counts into the `lengths` and `postings` that `write_segment` takes.

    Terms are numbered as they are met, so that all postings fit into flat arrays, which one sort then groups by
    term.
    """
    numbering: dict[str, int] = defaultdict(itertools.count().__next__)
    terms, frequencies, sizes, lengths = array("I"), array("I"), [], []
    for counts in documents:
        terms.extend(map(numbering.__getitem__, counts))
        frequencies.extend(counts.values())
        sizes.append(len(counts))
        lengths.append(sum(counts.values()))
    order = np.argsort(terms, kind="stable")
    numbers = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
    sorted_frequencies = np.asarray(frequencies)[order]
    starts = [0, *np.cumsum(np.bincount(terms)).tolist()] if terms else []

    def postings() -> Iterator[tuple[str, Postings]]:
        for term, number in sorted(numbering.items()):
            span = slice(starts[number], starts[number + 1])
            yield term, (numbers[span], sorted_frequencies[span])

    return np.array(lengths, np.int64), postings()


def _copied(folder: Path) -> RamStorage:
    """Return a copy of the segment's files in memory, which keeps no file open."""
    storage = RamStorage()
    storage.files = {file.name: file.read_bytes() for file in folder.glob(f"{_NAME}_*")}
    return storage


def _narrowest(numbers: Numbers) -> Sequence[int]:
    """Return the numbers in the smallest type that holds them, as a standard array that Whoosh can read too."""
    narrow = numbers.astype(np.min_scalar_type(numbers.max()))
    return array(narrow.dtype.char, narrow.tobytes())

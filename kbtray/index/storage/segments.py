"""Whoosh segments, written and read a whole posting list at a time. Only this module imports Whoosh.

A segment never changes. The files are Whoosh's own format, and its searcher can open them. They hold pickles, so
a segment from the vault or from another computer must never be opened.
"""

import io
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
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # SyntaxWarnings, the first time that Whoosh is compiled
    from whoosh import fields, formats
    from whoosh.codec import whoosh3
    from whoosh.filedb.filestore import FileStorage, RamStorage
    from whoosh.reading import SegmentReader
    from whoosh.util.numeric import byte_to_length

FIELD = "text"
SCHEMA = fields.Schema(**{FIELD: fields.FieldType(formats.Existence(), None, scorable=True)})
_NAME = "notes"
_LONG_LIST = 48
_PROTOCOL = 5
_FIELD_KEY = bytes(2)  # Whoosh numbers the fields, and this is the only one
_BLOCK_SIZE, _EXTENT = struct.Struct("!i"), struct.Struct("!qi")
_LENGTHS = np.array([byte_to_length(byte) for byte in range(256)], np.float32)

Numbers = NDArray[Any]
Postings = tuple[Numbers, Numbers]  # document numbers in order, and the term's frequency in each


class _ListWriter(whoosh3.W3PostingsWriter):
    """Writes each list as one block, with arrays in place of tuples, so that NumPy can take it without a loop."""

    def set_list(self, documents: Numbers, frequencies: Numbers) -> None:
        self._ids, self._weights = documents.tolist(), frequencies.tolist()
        self._minlength, self._maxlength, self._maxweight = 1, 1, max(self._weights)
        if len(documents) > _LONG_LIST:
            self._block: object = (_narrowest(np.diff(documents, prepend=0)), _narrowest(frequencies), None)
        else:
            self._block = (list(map(operator.sub, self._ids, [0, *self._ids])), self._weights, None)

    def _write_block(self, last: bool = True) -> None:
        # The same layout as Whoosh's, whose old pickle protocol would spell an array out number by number.
        self._terminfo.add_block(self)
        data = pickle.dumps(self._block, _PROTOCOL)
        summary = pickle.dumps((len(self._ids), self._ids[-1], self._maxweight, 0, 1, 1), _PROTOCOL)
        size = _BLOCK_SIZE.pack(-len(summary) - len(data))  # negative for the last block
        self._postfile.write(whoosh3.WHOOSH3_HEADER_MAGIC + size + summary + data)


class _Codec(whoosh3.W3Codec):
    def postings_writer(self, dbfile: Any, byteids: bool = False) -> _ListWriter:
        return _ListWriter(dbfile, blocklimit=self._blocklimit)


def write_segment(folder: Path, lengths: Numbers, postings: Iterable[tuple[str, Postings]]) -> None:
    """`postings` come in the order of their terms."""
    folder.mkdir(parents=True)
    codec, storage = _Codec(), _storage(folder)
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
    """Whoosh neither flushes nor checks its files, and damage can read as a missing word."""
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
    """For one thread at a time."""

    def __init__(self, folder: Path, doc_ids: Numbers, lengths: Numbers, *, in_memory: bool) -> None:
        self.doc_ids = doc_ids
        self.lengths = lengths
        segment = whoosh3.W3Segment(whoosh3.W3Codec(), _NAME, len(doc_ids), segid="0")
        segment._fieldlengths = {FIELD: int(lengths.sum())}
        self.reader = SegmentReader((_copied if in_memory else _storage)(folder), SCHEMA, segment)
        self._terms = self.reader._terms

    @property
    def stored_lengths(self) -> Numbers:
        """The lengths as Whoosh rounds them."""
        return _LENGTHS[np.minimum(np.searchsorted(_LENGTHS, self.lengths), 255)]

    def postings(self, term: str) -> Postings | None:
        entry = self._terms._tindex.get(_FIELD_KEY + term.encode())
        return self._read(entry) if entry else None

    def all_postings(self) -> Iterator[tuple[str, Postings]]:
        for key, entry in self._terms._tindex.items():
            yield key.removeprefix(_FIELD_KEY).decode(), self._read(entry)

    def terms_from(self, prefix: str) -> Iterator[str]:
        """The terms that start with it."""
        for _, term in self._terms.terms_from(FIELD, prefix.encode()):
            if not term.startswith(prefix.encode()):
                return
            yield term.decode()

    def close(self) -> None:
        self.reader.close()

    def _read(self, entry: bytes) -> Postings:
        """In one read. Whoosh's matcher takes five, and most of a query's time."""
        block = io.BytesIO(self._terms._postfile.get(*_EXTENT.unpack(entry[-_EXTENT.size :])))
        block.seek(len(whoosh3.WHOOSH3_HEADER_MAGIC) + _BLOCK_SIZE.size)
        _summary, (gaps, frequencies, _) = pickle.load(block), pickle.load(block)
        return np.add.accumulate(gaps, dtype=np.int32), np.asarray(frequencies)


def invert(documents: Iterable[dict[str, int]]) -> tuple[Numbers, Iterator[tuple[str, Postings]]]:
    """From each document's term frequencies to the arguments of `write_segment`."""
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


def _storage(folder: Path) -> FileStorage:
    return FileStorage(str(folder), supports_mmap=False)  # or Whoosh copies every file into memory


def _copied(folder: Path) -> RamStorage:
    storage = RamStorage()
    storage.files = {file.name: file.read_bytes() for file in folder.glob(f"{_NAME}_*")}
    return storage


def _narrowest(numbers: Numbers) -> Sequence[int]:
    narrow = numbers.astype(np.min_scalar_type(numbers.max()))
    return array(narrow.dtype.char, narrow.tobytes())

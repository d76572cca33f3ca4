"""This module writes and opens one part of the index: a Whoosh segment, with its signatures, labels and words."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbtray.index.storage import signatures
from kbtray.index.storage.segments import Numbers, Postings, Segment, write_segment
from kbtray.index.storage.vocabulary import Vocabulary
from kbtray.text.pinyin import from_codes, to_codes

_LABELS = "labels.bin"
# A small part is read into memory. Each capture adds one, and they could use up the open files before a merge.
_MOST_TERMS_IN_MEMORY = 30_000


@dataclass(frozen=True)
class PartContents:
    """PartContents is all that is written into a new part of the index.

    Most of it is produced only as it is written, to save memory.
    """

    lengths: Numbers
    postings: Iterable[tuple[str, Postings]]
    signatures: Iterable[bytes]
    labels: Iterable[str]
    words: Iterable[str]

    def write(self, folder: Path) -> None:
        write_segment(folder, self.lengths, self.postings)
        with (folder / signatures.FILE).open("wb") as file:
            file.writelines(self.signatures)
        to_codes("".join(f"{labels}\n" for labels in self.labels)).tofile(folder / _LABELS)
        Vocabulary(folder).write(self.words)


class IndexPart(Segment):
    """An IndexPart is one immutable piece of the index: an open Whoosh segment, with the files that kbtray keeps
    beside it.
    """

    def __init__(self, folder: Path, doc_ids: Numbers, lengths: Numbers) -> None:
        is_small = int(lengths.sum()) <= _MOST_TERMS_IN_MEMORY
        super().__init__(folder, doc_ids, lengths, in_memory=is_small)
        self.signatures = signatures.SignatureFile(folder, len(doc_ids), in_memory=is_small)
        self.vocabulary = Vocabulary(folder)
        self._labels_file = folder / _LABELS

    def label_codes(self) -> Numbers:
        """Return the notes' labels as UTF-16 codes, with a line for each note, for pinyin to be matched against."""
        codes = np.fromfile(self._labels_file, np.uint16)
        if np.count_nonzero(codes == ord("\n")) != len(self.doc_ids):
            raise EOFError
        return codes

    def may_hold(self, rows: list[int], words: Iterable[str]) -> Numbers:
        """Return, for each note, whether it may hold a fragment that has these signature bits and runs of letters.

        A long English note has nearly every bit, so it would be read in vain for each misspelt word.
        """
        possible = self.signatures.having(rows)
        if possible.any() and not all(any(self.vocabulary.containing(word)) for word in words):
            return np.zeros_like(possible)
        return possible

    def labels(self) -> list[str]:
        return from_codes(self.label_codes()).split("\n")[:-1]

    def close(self) -> None:
        super().close()
        self.signatures.close()

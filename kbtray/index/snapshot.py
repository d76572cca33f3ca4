"""The index at one moment, with BM25 scored by NumPy over Whoosh's postings."""

import itertools
import math
from collections import OrderedDict
from collections.abc import Mapping

import numpy as np

from kbtray.index.segments import Numbers, Segment

K1, B = 1.2, 0.75
_CACHED_POSTINGS = 2_000_000
_NOTHING = (np.empty(0, np.int32), np.empty(0, np.float32))


class Snapshot:
    """Documents are numbered through all segments in turn. For one thread at a time."""

    def __init__(self, segments: Mapping[str, Segment], dead_ids: Numbers) -> None:
        self.segments = segments
        parts = list(segments.values())
        self.doc_ids = np.concatenate([np.empty(0, np.int64), *(part.doc_ids for part in parts)])
        self.alive = ~np.isin(self.doc_ids, dead_ids)
        self._has_dead = not self.alive.all()
        self._count = int(self.alive.sum())
        self._starts = list(
            zip(parts, itertools.accumulate((len(p.doc_ids) for p in parts), initial=0), strict=False)
        )
        lengths = np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)])
        stored = np.concatenate([np.empty(0, np.float32), *(part.stored_lengths for part in parts)])
        average = float(lengths[self.alive].sum()) / max(self._count, 1) or 1
        self._damping = (K1 * (1 - B + B * stored / average)).astype(np.float32)
        self._cache: OrderedDict[str, tuple[Numbers, Numbers]] = OrderedDict()
        self._cached = 0

    def scored(self, term: str) -> tuple[Numbers, Numbers]:
        """The documents that hold the term, and what it adds to the score of each."""
        if found := self._cache.get(term):
            self._cache.move_to_end(term)
            return found
        found = self._cache[term] = self._score(term)
        self._cached += len(found[0]) + 50
        while self._cached > _CACHED_POSTINGS:
            self._cached -= len(self._cache.popitem(last=False)[1][0]) + 50
        return found

    def scores(self, terms: Mapping[str, float]) -> Numbers:
        """Each document's BM25 for these weighted terms."""
        total = np.zeros(len(self.doc_ids), np.float32)
        for term, weight in terms.items():
            numbers, scores = self.scored(term)
            np.add.at(total, numbers, scores if weight == 1 else scores * np.float32(weight))
        return total

    def completions(self, prefix: str, most: int) -> list[str]:
        found = {
            term for part in self.segments.values() for term in itertools.islice(part.terms_from(prefix), 200)
        }
        return sorted(found, key=lambda term: (len(term), term))[:most]

    def _score(self, term: str) -> tuple[Numbers, Numbers]:
        lists = [
            (found[0] + start, found[1]) for part, start in self._starts if (found := part.postings(term))
        ]
        if not lists:
            return _NOTHING
        numbers = np.concatenate([numbers for numbers, _ in lists])
        frequencies = np.concatenate(
            [frequencies for _, frequencies in lists], dtype=np.float32, casting="unsafe"
        )
        if self._has_dead:
            alive = self.alive[numbers]
            numbers, frequencies = numbers[alive], frequencies[alive]
        rarity = math.log(max(self._count, 1) / (len(numbers) + 1)) + 1
        return numbers, np.float32(rarity * (K1 + 1)) * frequencies / (
            frequencies + self._damping.take(numbers)
        )

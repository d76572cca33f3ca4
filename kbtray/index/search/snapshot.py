"""The index at one moment, with BM25 scored by NumPy over Whoosh's postings."""

import itertools
import math
from collections import OrderedDict
from collections.abc import Mapping

import numpy as np

from kbtray.index.search.facets import Facets
from kbtray.index.storage import signatures
from kbtray.index.storage.parts import IndexPart
from kbtray.index.storage.segments import Numbers
from kbtray.index.storage.store import IndexStore
from kbtray.storage.database import Database
from kbtray.text import pinyin
from kbtray.text.folding import fold

K1, B = 1.2, 0.75
_CACHED_POSTINGS = 1_000_000
_SPELLINGS = 30
_NOTHING = (np.empty(0, np.int32), np.empty(0, np.float32))


class Snapshot:
    """Documents are numbered through all segments in turn. For one thread at a time."""

    def __init__(self, store: IndexStore, already_open: Mapping[str, IndexPart]) -> None:
        """Make it, and use it, inside a transaction of the store's database."""
        self.db: Database = store.db
        names = [name for (name,) in store.db.rows("SELECT name FROM segments ORDER BY rowid")]
        self.segments = segments = {name: already_open.get(name) or store.open(name) for name in names}
        parts = list(segments.values())
        self.doc_ids = np.concatenate([np.empty(0, np.int64), *(part.doc_ids for part in parts)])
        self.alive = ~np.isin(self.doc_ids, store.dead_ids())
        self.facets = Facets(store.db, self.doc_ids)
        self._has_dead = not self.alive.all()
        self.count = int(self.alive.sum())
        self._starts = list(
            zip(parts, itertools.accumulate((len(p.doc_ids) for p in parts), initial=0), strict=False)
        )
        lengths = np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)])
        stored = np.concatenate([np.empty(0, np.float32), *(part.stored_lengths for part in parts)])
        average = float(lengths[self.alive].sum()) / max(self.count, 1) or 1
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

    def forget_scores(self) -> None:
        self._cache.clear()
        self._cached = 0

    def scores(self, terms: Mapping[str, float]) -> Numbers:
        """Each document's BM25 for these weighted terms."""
        total = np.zeros(len(self.doc_ids), np.float32)
        for term, weight in terms.items():
            numbers, scores = self.scored(term)
            np.add.at(total, numbers, scores if weight == 1 else scores * np.float32(weight))
        return total

    def rarity(self, holders: float) -> float:
        return math.log(max(self.count, 1) / (holders + 1)) + 1

    def surprise(self, holders: float) -> float:
        """Like Whoosh's `rarity`, but next to nothing for a term that most notes have."""
        return math.log((self.count + 1) / (holders + 0.5))

    def with_term(self, term: str, *others: str) -> Numbers:
        """For each document, whether it has all of them."""
        found = self.mask(self.scored(term)[0])
        for other in others:
            found &= self.mask(self.scored(other)[0])
        return found

    def mask(self, numbers: Numbers = _NOTHING[0]) -> Numbers:
        chosen = np.zeros(len(self.doc_ids), bool)
        chosen[numbers] = True
        return chosen

    def may_hold(self, fragment: str) -> Numbers:
        """True for every document that holds the folded fragment, and for a few others."""
        rows = signatures.rows_of(fragment)
        found = [part.signatures.having(rows) for part in self.segments.values()]
        possible: Numbers = np.concatenate([np.empty(0, bool), *found]) & self.alive
        return possible

    def sounding_like(self, word: str) -> tuple[Numbers, set[str]]:
        """The documents whose labels this pinyin spells a part of, and some of those parts."""
        found, spelled = self.mask(), set[str]()
        for part, first in self._starts:
            for starts, length in pinyin.find_runs(word, part.label_codes):
                found[first + np.searchsorted(part.label_ends, starts)] = True
                runs = (part.label_codes[start : start + length] for start in starts[:_SPELLINGS].tolist())
                spelled.update(fold(pinyin.from_codes(run)) for run in runs)
        return found & self.alive, spelled

    def texts(self, number: int) -> tuple[str, str]:
        """A document's folded text, and the rest of what a fragment is looked for in."""
        sql = "SELECT folded, rest FROM texts WHERE id = ?"
        row: tuple[str, str] = self.db.rows(sql, int(self.doc_ids[number]))[0]
        return row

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
        rarity = self.rarity(len(numbers))
        return numbers, np.float32(rarity * (K1 + 1)) * frequencies / (
            frequencies + self._damping.take(numbers)
        )

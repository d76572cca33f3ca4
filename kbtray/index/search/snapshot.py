"""This module presents the index as it is at one moment, and scores terms against it.

The scores are Whoosh's BM25, which a test checks. NumPy works them out for a whole posting list at once, because
Whoosh's own searcher takes a step in Python for each document, which is too slow for searching as the user types.
"""

import itertools
import math
from collections import OrderedDict
from collections.abc import Mapping

import msgspec
import numpy as np

from kbtray.core.superseding import stop_if_superseded
from kbtray.index.search.columns import Columns
from kbtray.index.search.facets import Facets
from kbtray.index.search.results import Hit
from kbtray.index.storage import signatures
from kbtray.index.storage.documents import holds
from kbtray.index.storage.parts import IndexPart
from kbtray.index.storage.segments import Numbers
from kbtray.index.storage.store import IndexStore
from kbtray.storage.database import Database
from kbtray.text import pinyin
from kbtray.text.folding import fold

K1, B = 1.2, 0.75
_CACHED_POSTINGS, _ENTRY_COST = 1_000_000, 50  # An entry of the cache takes the room of some postings itself.
_SPELLINGS = 30
_NOTHING = (np.empty(0, np.int32), np.empty(0, np.float32))


class Snapshot:
    """A Snapshot is the whole index at one moment, which scores notes for a word.

    Only one thread at a time may use it.

    A document's "number" is its place in the segments taken in turn, and its place in every array here. It holds
    for this snapshot only, and `doc_ids` turns it into the lasting id in the database. A mask is an array that has
    one truth value for each number.
    """

    def __init__(self, store: IndexStore, already_open: Mapping[str, IndexPart], columns: Columns) -> None:
        """Read the index. Both this and all later use must be inside a transaction of the store's database."""
        self.db: Database = store.db
        names = store.db.column("SELECT name FROM segments ORDER BY rowid")
        self.segments = segments = {name: already_open.get(name) or store.open(name) for name in names}
        parts = list(segments.values())
        self.doc_ids = np.concatenate([np.empty(0, np.int64), *(part.doc_ids for part in parts)])
        self.alive = ~np.isin(self.doc_ids, store.dead_ids())
        self.columns = columns
        self.facets = Facets(columns, self.doc_ids)
        self._has_dead = not self.alive.all()
        self.count = int(self.alive.sum())
        starts = itertools.accumulate((len(part.doc_ids) for part in parts), initial=0)
        self.parts = list(zip(parts, starts, strict=False))  # each with its first document's number
        lengths = np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)])
        stored = np.concatenate([np.empty(0, np.float32), *(part.stored_lengths for part in parts)])
        average = float(lengths[self.alive].sum()) / max(self.count, 1) or 1
        self._damping = (K1 * (1 - B + B * stored / average)).astype(np.float32)
        self._cache: OrderedDict[str, tuple[Numbers, Numbers]] = OrderedDict()
        self._cached = 0

    def scored(self, term: str) -> tuple[Numbers, Numbers]:
        """Return the numbers of the documents that hold the term, and what it adds to the score of each."""
        if found := self._cache.get(term):
            self._cache.move_to_end(term)
            return found
        found = self._cache[term] = self._score(term)
        self._cached += len(found[0]) + _ENTRY_COST
        while self._cached > _CACHED_POSTINGS:
            self._cached -= len(self._cache.popitem(last=False)[1][0]) + _ENTRY_COST
        return found

    def forget_scores(self) -> None:
        self.facets = Facets(self.columns, self.doc_ids)
        self._cache.clear()
        self._cached = 0

    def scores(self, terms: Mapping[str, float]) -> Numbers:
        """Return each document's BM25 score for these weighted terms."""
        total = np.zeros(len(self.doc_ids), np.float32)
        for term, weight in terms.items():
            numbers, scores = self.scored(term)
            np.add.at(total, numbers, scores if weight == 1 else scores * np.float32(weight))
        return total

    def rarity(self, holders: float) -> float:
        """Return Whoosh's inverse document frequency for a term that so many documents hold."""
        return math.log(max(self.count, 1) / (holders + 1)) + 1

    def surprise(self, holders: float) -> float:
        """Return a weight like `rarity`, but one that falls to almost nothing for a term that most notes have."""
        return math.log((self.count + 1) / (holders + 0.5))

    def with_term(self, term: str, *others: str) -> Numbers:
        """Return a mask of the documents that have all these terms."""
        found = self.mask(self.scored(term)[0])
        for other in others:
            found &= self.mask(self.scored(other)[0])
        return found

    def mask(self, numbers: Numbers = _NOTHING[0]) -> Numbers:
        chosen = np.zeros(len(self.doc_ids), bool)
        chosen[numbers] = True
        return chosen

    def may_hold(self, fragment: str) -> Numbers:
        """Return a mask of every document that holds the folded fragment, and of a few that do not."""
        rows = signatures.rows_of(fragment)
        found = [part.signatures.having(rows) for part in self.segments.values()]
        possible: Numbers = np.concatenate([np.empty(0, bool), *found]) & self.alive
        return possible

    def sounding_like(self, word: str) -> tuple[Numbers, set[str]]:
        """Return a mask of the documents whose labels this pinyin spells a part of, and some of those parts."""
        found, spelled = self.mask(), set[str]()
        for part, first in self.parts:
            for starts, length in pinyin.find_runs(word, part.label_codes):
                found[first + np.searchsorted(part.label_ends, starts)] = True
                runs = (part.label_codes[start : start + length] for start in starts[:_SPELLINGS].tolist())
                spelled.update(fold(pinyin.from_codes(run)) for run in runs)
        return found & self.alive, spelled

    def texts(self, number: int) -> tuple[str, str]:
        """Return a document's folded text, and the rest of what a fragment is looked for in.

        Reading texts is what can make a search slow, so here an outdated one makes way for the next.
        """
        stop_if_superseded()
        sql = "SELECT folded, rest FROM texts WHERE id = ?"
        row: tuple[str, str] = self.db.rows(sql, int(self.doc_ids[number]))[0]
        return row

    def any_holds(self, fragment: str, among: Numbers) -> bool:
        """Return whether any of the marked documents holds the folded fragment."""
        numbers = np.flatnonzero(self.may_hold(fragment) & among)
        return any(holds(fragment, *self.texts(number)) for number in numbers)

    def words_containing(self, fragment: str, most: int) -> list[str]:
        """Return some of the words, as they are spelled, that have these letters in a row."""
        found = (word for part, _ in self.parts for word in part.vocabulary.containing(fragment))
        return list(itertools.islice(found, most))

    def words_resembling(self, word: str, slips: int) -> list[str]:
        """Return the words that may be within so many slips of this one. Some may be of deleted notes."""
        return sorted({other for part, _ in self.parts for other in part.vocabulary.resembling(word, slips)})

    def has_text(self, number: int) -> bool:
        """Return whether a document has more to read than its title."""
        card = self.db.value("SELECT hit FROM cards WHERE id = ?", int(self.doc_ids[number]))
        hit = msgspec.json.decode(card, type=Hit)
        return bool(hit.minutes and hit.summary)

    def completions(self, prefix: str, most: int) -> list[str]:
        """Return the shortest of the indexed terms that start with the prefix."""
        parts = self.segments.values()
        found = {term for part in parts for term in itertools.islice(part.terms_from(prefix), 200)}
        return sorted(found, key=lambda term: (len(term), term))[:most]

    def _score(self, term: str) -> tuple[Numbers, Numbers]:
        lists = [(own[0] + start, own[1]) for part, start in self.parts if (own := part.postings(term))]
        if not lists:
            return _NOTHING
        numbers = np.concatenate([numbers for numbers, _ in lists])
        frequencies = np.concatenate([counts for _, counts in lists], dtype=np.float32, casting="unsafe")
        if self._has_dead:
            alive = self.alive[numbers]
            numbers, frequencies = numbers[alive], frequencies[alive]
        ceiling = np.float32(self.rarity(len(numbers)) * (K1 + 1))
        return numbers, ceiling * frequencies / (frequencies + self._damping.take(numbers))

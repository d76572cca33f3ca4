"""This module presents the index as it is at one moment, and scores terms against it.

The scores are Whoosh's BM25, which a test checks. NumPy works them out for a whole posting list at once, because
Whoosh's own searcher takes a step in Python for each document, which is too slow for searching as the user types.
"""

import itertools
import math
import re
from collections import OrderedDict
from collections.abc import Iterable, Mapping

import msgspec
import numpy as np

from kbtray.index.search.columns import Columns
from kbtray.index.search.facets import Facets
from kbtray.index.search.filters import Filter
from kbtray.index.search.note_texts import NoteTexts
from kbtray.index.search.results import Hit
from kbtray.index.storage import signatures, vocabulary
from kbtray.index.storage.parts import IndexPart
from kbtray.index.storage.segments import Numbers
from kbtray.index.storage.store import IndexStore
from kbtray.storage.database import Database
from kbtray.text import pinyin
from kbtray.text.english import is_in_dictionary, stem
from kbtray.text.folding import fold

K1, B = 1.2, 0.75
_ENTRY_COST = 50  # An entry of the cache takes the room of some postings itself.
_JOINT, _MOST_JOINTS = re.compile("(?<=[a-z0-9])[ -](?=[a-z0-9])"), 3
_CACHED_FRAGMENTS = 8
_WORDS_CHECKED = 2
_SPELLINGS = 90
_WORDS_A_PART = 200
_NOTHING = (np.empty(0, np.int32), np.empty(0, np.float32))


class Snapshot:
    """A Snapshot is the whole index at one moment, which scores notes for a word.

    Only one thread at a time may use it.

    A document's "number" is its place in the segments taken in turn, and its place in every array here. It holds
    for this snapshot only, and `doc_ids` turns it into the lasting id in the database. A mask is an array that has
    one truth value for each number.
    """

    most_cached = 1_000_000  # postings, of 8 bytes each

    def __init__(self, store: IndexStore, already_open: Mapping[str, IndexPart], columns: Columns) -> None:
        """Read the index. Both this and all later use must be inside a transaction of the store's database."""
        self.db: Database = store.db
        names = store.db.column("SELECT name FROM segments ORDER BY rowid")
        self.segments = segments = {name: already_open.get(name) or store.open(name) for name in names}
        parts = list(segments.values())
        self.doc_ids = np.concatenate([np.empty(0, np.int64), *(part.doc_ids for part in parts)])
        self.alive = ~np.isin(self.doc_ids, store.dead_ids(), assume_unique=True)
        self.columns = columns
        self._has_dead = not self.alive.all()
        self.count = int(self.alive.sum())
        starts = itertools.accumulate((len(part.doc_ids) for part in parts), initial=0)
        self.parts = list(zip(parts, starts, strict=False))  # each with its first document's number
        lengths = np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)])
        stored = np.concatenate([np.empty(0, np.float32), *(part.stored_lengths for part in parts)])
        average = float(lengths[self.alive].sum()) / max(self.count, 1) or 1
        self._damping = (K1 * (1 - B + B * stored / average)).astype(np.float32)
        self.forget_scores()

    def scored(self, term: str) -> tuple[Numbers, Numbers]:
        """Return the numbers of the documents that hold the term, and what it adds to the score of each."""
        if found := self._cache.get(term):
            self._cache.move_to_end(term)
            return found
        found = self._cache[term] = self._score(term)
        self._cached += len(found[0]) + _ENTRY_COST
        while self._cached > self.most_cached:
            self._cached -= len(self._cache.popitem(last=False)[1][0]) + _ENTRY_COST
        return found

    def forget_scores(self) -> None:
        self.facets = Facets(self.columns, self.doc_ids)
        self.texts = NoteTexts(self.db, self.doc_ids)
        self._cache: OrderedDict[str, tuple[Numbers, Numbers]] = OrderedDict()
        self._cached = 0
        self._possible: dict[str, Numbers] = {}  # what `may_hold` gave for the latest fragments
        self._having: dict[Filter, Numbers] = {}
        self._labels: tuple[Numbers, Numbers] | None = None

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

    def having(self, rare: Filter) -> Numbers:
        """Return a mask of the documents with exactly this value of a facet, without reading all its other values."""
        if rare not in self._having:
            sql = "SELECT id FROM facets WHERE name = ? AND value = ?"
            self._having[rare] = self.facets.among(self.db.column(sql, rare.name, rare.value))
        return self._having[rare]

    def mask(self, numbers: Numbers = _NOTHING[0]) -> Numbers:
        chosen = np.zeros(len(self.doc_ids), bool)
        chosen[numbers] = True
        return chosen

    def may_hold(self, fragment: str) -> Numbers:
        """Return a mask of every document that holds the folded fragment, and of a few that do not."""
        if fragment not in self._possible:
            rows, words = signatures.rows_of(fragment), list(vocabulary.words_in([fragment]))[:_WORDS_CHECKED]
            found = [part.may_hold(rows, words) for part in self.segments.values()]
            if len(self._possible) >= _CACHED_FRAGMENTS:
                self._possible.clear()
            self._possible[fragment] = np.concatenate([np.empty(0, bool), *found]) & self.alive
        return self._possible[fragment].copy()

    def may_hold_words(self, fragment: str) -> Numbers:
        """Return the same for `holds_words`. Signatures take a hyphen for a space, but tell an en dash from both."""
        plain = fragment.replace("–", "-")
        forms = {fragment, plain, plain.replace("-", "–")}
        if len(joints := [joint.start() for joint in _JOINT.finditer(plain)]) <= _MOST_JOINTS:
            forms.update(f"{plain[:at]}–{plain[at + 1 :]}" for at in joints)
        found: Numbers = np.any([self.may_hold(form) for form in forms], axis=0)
        return found

    def sounding_like(self, word: str) -> tuple[Numbers, set[str]]:
        """Return a mask of the documents whose labels this pinyin spells a part of, and some of those parts."""
        found, spelled = self.mask(), set[str]()
        if pinyin.can_be_read(word):
            codes, ends = self.labels()
            for starts, length in pinyin.find_runs(word, codes):
                found[np.searchsorted(ends, starts)] = True
                runs = (codes[start : start + length] for start in starts[-_SPELLINGS:].tolist())
                spelled.update(fold(pinyin.from_codes(run)) for run in runs)
        return found & self.alive, spelled

    def labels(self) -> tuple[Numbers, Numbers]:
        """Return all documents' labels as UTF-16 codes, with a line for each, and the offsets at which those end."""
        if self._labels is None:
            codes = np.concatenate([np.empty(0, np.uint16), *(part.label_codes() for part, _ in self.parts)])
            self._labels = codes, np.flatnonzero(codes == ord("\n"))
        return self._labels

    def words_containing(self, fragment: str, most: int) -> list[str]:
        """Return the shortest of the words, as they are spelled, that have these letters in a row."""
        return _shortest((part.vocabulary.containing(fragment) for part, _ in self.parts), most)

    def words_resembling(self, word: str, slips: int, *, is_begun: bool) -> list[str]:
        """Return what `Vocabulary.resembling` gives for the whole index. Some may be words of deleted notes."""
        found = (part.vocabulary.resembling(word, slips, is_begun=is_begun) for part, _ in self.parts)
        return sorted(set(itertools.chain.from_iterable(found)))

    def term_of(self, word: str) -> str:
        """Return a word's stem, unless it is only a piece of a longer word: `itting` is no form of `it`."""
        root = stem(word)
        if word in (root, f"{root}s") or not (word.isascii() and self.has_term(root)) or self.has_term(word):
            return root
        return word if not is_in_dictionary(word) and self.words_containing(word, 1) else root

    def has_term(self, term: str) -> bool:
        return bool(len(self.scored(term)[0]))

    def has_text(self, number: int) -> bool:
        """Return whether a document has more to read than its title."""
        card = self.db.value("SELECT hit FROM cards WHERE id = ?", int(self.doc_ids[number]))
        hit = msgspec.json.decode(card, type=Hit)
        return bool(hit.minutes and hit.summary)

    def completions(self, prefix: str, most: int) -> list[str]:
        """Return the shortest of the indexed terms that start with the prefix."""
        return _shortest((part.terms_from(prefix) for part, _ in self.parts), most)

    def _score(self, term: str) -> tuple[Numbers, Numbers]:
        lists = [own for part, start in self.parts if (own := part.postings(term, start))]
        if not lists:
            return _NOTHING
        numbers = np.concatenate([numbers for numbers, _ in lists])
        frequencies = np.concatenate([counts for _, counts in lists], dtype=np.float32, casting="unsafe")
        if self._has_dead:
            alive = self.alive[numbers]
            numbers, frequencies = numbers[alive], frequencies[alive]
        ceiling = np.float32(self.rarity(len(numbers)) * (K1 + 1))
        return numbers, ceiling * frequencies / (frequencies + self._damping.take(numbers))


def _shortest(words_by_part: Iterable[Iterable[str]], most: int) -> list[str]:
    found = {word for words in words_by_part for word in itertools.islice(words, _WORDS_A_PART)}
    return sorted(found, key=lambda word: (len(word), word))[:most]

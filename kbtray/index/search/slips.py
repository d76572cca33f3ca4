"""This module corrects the slips in a query, with the words that the vault itself has.

Only what no note holds is corrected, so an exact match is never displaced.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from kbtray.core.loading import import_lock
from kbtray.index.search import homophones
from kbtray.index.search.digest_ranking import DIGESTS
from kbtray.index.search.query import LONGEST_QUERY, Query
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.search.visible import Visible
from kbtray.index.storage.documents import IN_TITLE
from kbtray.index.storage.segments import Numbers
from kbtray.index.storage.vocabulary import SHORTEST
from kbtray.text.english import is_in_dictionary, stem
from kbtray.text.folding import HAN, as_seen, fold
from kbtray.text.pinyin import could_be_pinyin
from kbtray.text.synonyms import Synonyms
from kbtray.text.words import Tokenizer, names, stop_words

_LATIN = rf"(?<![a-z\d])[a-z]{{{SHORTEST},40}}(?![a-z\d])"
_CHINESE = f"(?<![{HAN}])[{HAN}]{{2,12}}(?![{HAN}])"
_OPERATOR = re.compile(r"-|[a-z]+:")
_MOST_UNKNOWN_WORDS = 6
_SHORTEST_WITH_TWO_SLIPS = 6
_BEGUN = 1.5  # One slip in the start of a longer word counts as so many.
# In a word shorter than this, so many slips could as well be another word.
_SURE_FROM = {1: 6, _BEGUN: 8, 2: 9}


class Correction(NamedTuple):
    """A Correction is what a word, or a whole query, was probably meant to be."""

    text: str
    is_sure: bool


class Slips:
    """Slips finds the corrections of one query."""

    def __init__(self, snapshot: Snapshot, query: Query, visible: Visible) -> None:
        """Only the `visible` documents have a say in a correction."""
        if DIGESTS not in query.filters:  # A digest repeats its topic as it was typed, slips and all.
            visible.mask &= ~snapshot.having(DIGESTS)
        self._snapshot, self._query, self._visible = snapshot, query, visible
        self._folded = fold(query.text)

    def corrections(self, typed: str, tokenizer: Tokenizer, synonyms: Synonyms) -> list[Correction]:
        """Return the query with its sure corrections, and then with the doubtful ones too, as far as it has any."""
        found = {}
        for word in self._unknown_words()[:_MOST_UNKNOWN_WORDS]:
            if self._is_free(word, synonyms) and (meant := self._respelled(word)):
                found[word] = meant
        for run in dict.fromkeys(re.findall(_CHINESE, self._folded)):
            is_unknown = self._is_free(run, synonyms) and not self._visible.holds(run)
            if is_unknown and (heard := homophones.meant_by(run, self._snapshot, self._visible, tokenizer)):
                found[run] = Correction(*heard)
        if not found or self._visible.holds(self._folded):
            return []
        sure = {word: meant for word, meant in found.items() if meant.is_sure}
        # A word in an address or an operator is never replaced, so a correction may change nothing.
        surely, perhaps = _replaced(typed, sure), _replaced(typed, found)
        corrections = [Correction(surely, True)] if surely != as_seen(typed) else []
        corrections += [Correction(perhaps, False)] if perhaps != surely else []
        return [each for each in corrections if len(each.text) <= LONGEST_QUERY]

    def _is_free(self, word: str, synonyms: Synonyms) -> bool:
        """Return whether the user has neither quoted the word nor given it a synonym."""
        return not any(word in phrase for phrase in self._query.phrases) and not synonyms.alternatives(word)

    def _unknown_words(self) -> list[str]:
        """Return the words that no note spells so. `XmlParser` is known if each of its parts is."""
        unknown = []
        for name in names(self._query.text, self._folded):
            if not (name.parts and all(map(self._is_term, name.parts))):
                unknown += [word for word in re.findall(_LATIN, name.written) if not self._is_term(word)]
        return [word for word in dict.fromkeys(unknown) if word not in stop_words()]

    def _holders(self, term: str) -> Numbers:
        found: Numbers = self._snapshot.with_term(term) & self._visible.mask
        return found

    def _is_term(self, term: str) -> bool:
        return self._visible.has_any(self._snapshot.with_term(term))

    def _respelled(self, word: str) -> Correction | None:
        if self._visible.holds(word):
            return None
        is_proper = is_in_dictionary(word)
        if is_proper and self._is_term(stem(word)):  # Another inflection is found anyway.
            return None
        neighbours = self._likeliest_first(word, list(self._neighbours(word, is_proper)))
        meant, slips = next((each for each in neighbours if self._is_spelled(each[0])), ("", 0))
        if not meant or stem(meant) == stem(word) or self._is_pinyin(word):
            return None
        if is_proper:  # It is more likely a subject that the vault lacks.
            is_plausible = meant[0] == word[0] or (len(word) >= _SURE_FROM[1] and self._is_titled(meant))
            return Correction(meant, False) if is_plausible and self._folded.count(" ") < 2 else None
        is_swap = slips == 1 and sorted(meant) == sorted(word)
        length = len(word) if slips == _BEGUN else max(len(word), len(meant))
        return Correction(meant, is_swap or length >= _SURE_FROM[slips])

    def _neighbours(self, word: str, is_proper: bool) -> Iterator[tuple[str, float]]:
        """Yield each word that is near enough, with its number of slips. A swap counts as one."""
        is_loose = len(word) >= _SHORTEST_WITH_TWO_SLIPS and not is_proper
        is_begun = is_loose and self._query.is_unfinished and self._folded.endswith(word)
        most = 2 if is_loose else 1
        if not (candidates := self._snapshot.words_resembling(word, most, is_begun=is_begun)):
            return
        with import_lock:  # It takes 5 MB, which a tray that meets no slip can do without.
            from rapidfuzz.distance.DamerauLevenshtein import distance  # noqa: PLC0415

        for other in candidates:
            slips: float = distance(word, other, score_cutoff=most)
            if is_begun and slips > 1 and len(other) > len(word) and other[0] == word[0]:
                beginnings = (other[: len(word) + more] for more in (-1, 0, 1))
                if any(distance(word, each, score_cutoff=1) == 1 for each in beginnings):
                    slips = _BEGUN
            if 0 < slips <= most:
                yield other, slips

    def _likeliest_first(self, word: str, neighbours: list[tuple[str, float]]) -> Iterator[tuple[str, float]]:
        """Yield those with fewer slips first, then a word beside the query's others, then one in a title."""
        others = np.zeros(len(self._visible.mask), np.int32)
        for name in names(self._query.text, self._folded):
            others += self._holders(name.whole)

        def likelihood(other: str) -> tuple[float, ...]:
            holders = self._holders(stem(other))
            company = int(others[holders].max(initial=0))
            # A letter can be left out or swapped in only a few ways, but added or mistyped in very many.
            odds = len(ascii_lowercase) if Counter(word) <= Counter(other) else 1
            # Common words are more often written, but no more often searched for.
            uses = 0 if other in stop_words() else math.sqrt(np.count_nonzero(holders))
            return company, self._is_titled(other), odds * uses

        for fewest in sorted({slips for _, slips in neighbours}):
            equals = (other for other, slips in neighbours if slips == fewest)
            yield from ((other, fewest) for other in sorted(equals, key=likelihood, reverse=True))

    def _is_titled(self, word: str) -> bool:
        return self._is_term(IN_TITLE + word)

    def _is_spelled(self, word: str) -> bool:
        """Return whether a visible note has this very spelling. The vocabulary has those of all notes."""
        return self._is_term(word) or self._visible.holds(word, self._holders(stem(word)))

    def _is_pinyin(self, word: str) -> bool:
        readings = dict.fromkeys([word, "'".join(self._folded.split())])
        spelled = (self._snapshot.sounding_like(each)[0] for each in readings if could_be_pinyin(each))
        return any(map(self._visible.has_any, spelled))


def _replaced(typed: str, corrections: dict[str, Correction]) -> str:
    """Return the query with these words corrected, except in its filters and exclusions."""

    def corrected(piece: re.Match[str]) -> str:
        written, folded = piece[0], fold(piece[0])
        if not _OPERATOR.match(folded):
            for word in reversed(list(re.finditer(f"{_LATIN}|[{HAN}]+", folded))):
                for slip, meant in corrections.items():
                    if word[0] == slip or (not slip.isascii() and slip in word[0]):
                        start = word.start() + word[0].index(slip)
                        written = written[:start] + meant.text + written[start + len(slip) :]
        return written

    return re.sub(r"\S+", corrected, as_seen(typed))

"""One score from the words of a query and its meaning.

Both sides are on fixed scales, never stretched to their best result. So a side that has found nothing much adds
nothing much, which is what lets a note in another language win, and lets a query find nothing.
"""

import itertools
import math

import numpy as np

from kbtray.index.search.keywords import Keywords
from kbtray.index.search.selection import descending
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.semantic.records import ModelReply
from kbtray.index.storage.segments import Numbers

_MEANING_SCALE = 1.6  # a good match by meaning then counts about as much as a good match by words
_READ, _SEQUENCE_WEIGHT = 20, 0.1  # the best few are read, for words in the order of the query
# A note in another language cannot have the query's words. These stand in for them:
_FOREIGN_LIKENESS, _FOREIGN_TRANSLATED = 0.75, 0.8
# and these hold it back, the more so when a note in the query's own language fits well.
_FOREIGN_DOUBT, _FOREIGN_RIVAL = 0.05, 0.4
_LIKENESS_AWAITED = 0.5  # the most that is assumed of a note whose vectors are not made yet
# The evidence that lists a note, with one note in the vault and for each tenfold more: the more notes, the nearer
# the nearest by chance. The first pair is for likeness and words together, the second where words can say little.
_BAR, _BAR_BY_MEANING = (0.35, 0.1), (0.32, 0.06)
_NEARLY, _GUESSES = 0.8, 3  # a few that come this near the bar are listed too
_LOWEST_SHARE = 0.6
_ENOUGH_WORDS = 0.35


class Meaning:
    """The model's answer, with a place for every document of the snapshot."""

    def __init__(self, snapshot: Snapshot, answer: ModelReply) -> None:
        records = answer.likenesses
        places = np.searchsorted(records["id"], snapshot.doc_ids)
        padded = np.append(records, np.zeros(1, records.dtype))
        self.is_known = (padded["id"][places] == snapshot.doc_ids) & snapshot.alive
        self._records = padded[np.where(self.is_known, places, -1)]
        self.likeness = self._records["likeness"]
        self.is_chinese = self._records["is_chinese"]
        self._snapshot = snapshot
        self._translations = answer.translations

    def span(self, number: int) -> tuple[int, int]:
        """Of the best passage. Empty if that is the title."""
        return int(self._records["start"][number]), int(self._records["end"][number])

    def translated(self) -> Numbers:
        """How much of the query each document has, word by word, in translation."""
        snapshot = self._snapshot
        total, possible = np.zeros(len(snapshot.doc_ids), np.float32), 0.0
        for terms in self._translations:
            best = np.zeros_like(total)
            for term, weight in terms.items():
                numbers, scores = snapshot.scored(term)
                best[numbers] = np.maximum(best[numbers], scores * (weight / snapshot.rarity(len(numbers))))
            rarity = snapshot.surprise(float(np.minimum(best, 1).sum()))
            total += best * rarity
            possible += rarity
        return total / (possible or 1)


def fuse(keywords: Keywords, meaning: Meaning, weight: float, is_chinese: bool) -> tuple[Numbers, Numbers]:
    """Each document's score, and whether there is reason enough to list it."""
    words = keywords.coverage()
    likeness = np.where(meaning.is_known, meaning.likeness, np.minimum(words, _LIKENESS_AWAITED))
    evidence = words + likeness
    has_words = keywords.in_other_words | (keywords.has_word & (~meaning.is_known | (words >= _ENOUGH_WORDS)))
    if (is_foreign := meaning.is_known & (meaning.is_chinese != is_chinese)).any():
        translated = meaning.translated() * is_foreign
        doubt = _FOREIGN_DOUBT + _FOREIGN_RIVAL * words[~is_foreign].max(initial=0)
        words = words + is_foreign * (_FOREIGN_LIKENESS * likeness + _FOREIGN_TRANSLATED * translated - doubt)
        evidence += translated / 2
    scores = weight * words + (1 - weight) * _MEANING_SCALE * likeness
    for number in list(itertools.islice(descending(scores, keywords.has_word), _READ)):
        scores[number] += weight * _SEQUENCE_WEIGHT * keywords.in_sequence(number)
    bar = np.where(is_foreign, _bar(_BAR_BY_MEANING, len(scores)), _bar(_BAR, len(scores)))
    return scores, has_words | _reaching(evidence * meaning.is_known, bar)


def near_enough(meaning: Meaning) -> Numbers:
    """Whether each document is worth listing for its meaning alone."""
    return _reaching(meaning.likeness, _bar(_BAR_BY_MEANING, len(meaning.likeness)))


def _bar(line: tuple[float, float], notes: int) -> float:
    return line[0] + line[1] * math.log10(max(notes, 1))


def _reaching(evidence: Numbers, bar: Numbers | float) -> Numbers:
    shares = evidence / bar
    # As far as the best note is over the bar, others may be under it: the vault does have this subject.
    listed: Numbers = (shares >= np.clip(2 - shares.max(initial=0), _LOWEST_SHARE, 1)) & (evidence >= _BAR[0])
    listed[list(itertools.islice(descending(shares, shares >= _NEARLY), _GUESSES))] = True
    return listed

"""This module combines how well a note matches a query's words, and how well its meaning, into one score.

Each of the two is on a fixed scale, and is not divided by the best result of this query. So weak matches stay weak
even when there is no better one. That lets a note in another language win, and lets a query find nothing.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from kbtray.index.search.keywords import Keywords
from kbtray.index.search.selection import descending
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.semantic.records import ModelReply
from kbtray.index.storage.segments import Numbers

_MEANING_SCALE = 1.6  # With this, a good match by meaning counts about as much as a good match by words.
_NOTES_READ, _SEQUENCE_WEIGHT = 20, 0.1  # The best few gain if they have the words in the query's order.
# A note in another language cannot have the query's words. Its likeness and translated words count instead.
_FOREIGN_LIKENESS, _FOREIGN_TRANSLATED = 0.75, 0.8
# Such a note also pays a penalty, which grows when a note in the query's own language fits well.
_FOREIGN_PENALTY, _FOREIGN_RIVAL = 0.05, 0.4
_LIKENESS_AWAITED = 0.5  # A note without vectors gets its keyword score as its likeness, up to this.
# A note is listed if its evidence reaches a bar. `_BAR` is for likeness and words together, and `_BAR_BY_MEANING`
# for when words can say little. Each is the bar in a vault of one note, and its rise for each tenfold more notes.
_BAR, _BAR_BY_MEANING = (0.35, 0.1), (0.32, 0.06)
_NEARLY = 0.8  # A note that reaches this share of the bar may be offered as a guess.
_LOWEST_SHARE = 0.6
_ENOUGH_WORDS = 0.35


class Judged(NamedTuple):
    """Judged holds each document's score, and masks that say which documents there is reason to list."""

    scores: Numbers
    is_match: Numbers
    is_near: Numbers  # These fall a little short, and are only guesses.


class Meaning:
    """A Meaning holds how close each indexed note is to a query in meaning, as arrays with a place for every note."""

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
        """Return the offsets of a document's best passage. The span is empty if its title matched best."""
        return int(self._records["start"][number]), int(self._records["end"][number])

    def translated(self) -> Numbers:
        """Return how much of the query each document has, when the query is translated word by word."""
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


def fuse(keywords: Keywords, meaning: Meaning, weight: float, is_chinese: bool) -> Judged:
    """Judge each document by its words and its meaning. `weight` is the words' share."""
    words = keywords.coverage()
    likeness = np.where(meaning.is_known, meaning.likeness, np.minimum(words, _LIKENESS_AWAITED))
    evidence = words + likeness
    has_words = keywords.in_other_words | (keywords.has_word & (~meaning.is_known | (words >= _ENOUGH_WORDS)))
    if (is_foreign := meaning.is_known & (meaning.is_chinese != is_chinese)).any():
        translated = meaning.translated() * is_foreign
        penalty = _FOREIGN_PENALTY + _FOREIGN_RIVAL * words[~is_foreign].max(initial=0)
        stand_in = _FOREIGN_LIKENESS * likeness + _FOREIGN_TRANSLATED * translated - penalty
        words = words + is_foreign * stand_in
        evidence += translated / 2
    scores = weight * words + (1 - weight) * _MEANING_SCALE * likeness
    for number in list(itertools.islice(descending(scores, keywords.has_word), _NOTES_READ)):
        scores[number] += weight * _SEQUENCE_WEIGHT * keywords.in_sequence(number)
    bar = np.where(is_foreign, _bar(_BAR_BY_MEANING, len(scores)), _bar(_BAR, len(scores)))
    reaches, is_near = _reaching(evidence * meaning.is_known, bar)
    return Judged(scores, has_words | reaches, is_near & ~has_words)


def by_meaning(meaning: Meaning) -> Judged:
    """Judge each document by its meaning alone."""
    return Judged(
        meaning.likeness, *_reaching(meaning.likeness, _bar(_BAR_BY_MEANING, len(meaning.likeness)))
    )


def _bar(line: tuple[float, float], notes: int) -> float:
    """Return the bar for a vault of this size. The more notes there are, the nearer the nearest is by chance."""
    return line[0] + line[1] * math.log10(max(notes, 1))


def _reaching(evidence: Numbers, bar: Numbers | float) -> tuple[Numbers, Numbers]:
    """Return a mask of the documents whose evidence reaches the bar, and a mask of those that nearly do.

    A note well over the bar shows that the vault has this subject, so others may then fall short of it by as much.
    """
    shares = evidence / bar
    listed: Numbers = (shares >= np.clip(2 - shares.max(initial=0), _LOWEST_SHARE, 1)) & (evidence >= _BAR[0])
    return listed, (shares >= _NEARLY) & ~listed

"""This module combines how well a note matches a query's words, and how well its meaning, into one score.

Each of the two is on a fixed scale, and is not divided by the best result of this query. So weak matches stay weak
even when there is no better one. That lets a note in another language win, and lets a query find nothing.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from kbtray.index.search.enough_words import has_enough_words
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.selection import descending
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.semantic.records import ModelReply
from kbtray.index.storage.segments import Numbers
from kbtray.text.passages import LONGEST

_MEANING_SCALE = 1.9  # With this, a good match by meaning counts about as much as a good match by words.
_NOTES_READ, _SEQUENCE_WEIGHT = 20, 0.1  # The best few gain if they have the words in the query's order.
# A long note has many words by chance. Beyond this many characters, its words count for less by this power.
_UNDILUTED, _DILUTION = 1_100, 0.2
# Only in a note of a line or two do the query's characters say much without its whole words.
_SHORT_NOTE = 80
# A note in another language cannot have the query's words. Its likeness and translated words count instead.
_FOREIGN_LIKENESS, _FOREIGN_TRANSLATED = 0.75, 0.8
# Such a note also pays a penalty, which grows when a note in the query's own language fits well.
_FOREIGN_PENALTY, _FOREIGN_RIVAL = 0.05, 0.4
_LIKENESS_AWAITED = 0.6  # A note without vectors gets its keyword score as its likeness, up to this.
# A note is listed if its evidence, which is its likeness and these shares of its words, is enough above chance.
_WORDS_EVIDENCE, _TRANSLATED_EVIDENCE = 0.55, 0.5
_MARGIN, _FOREIGN_MARGIN, _MARGIN_BY_MEANING = 0.17, 0.19, 0.1
_SPREAD = 0.14  # the standard deviation of the evidence of unrelated passages, with the default model
_FEWEST_PASSAGES = 50  # A smaller vault counts as this large, or its notes would pass for any subject.
_NEARLY = 0.58  # A note that reaches this share of the bar may be offered as a guess.
# Beside a note that is well over the bar, a short one may fall to this share of it. A long one has had more chances,
# so that share rises with the logarithm of its length.
_LOWEST_SHARE, _RISE, _EASING = 0.66, 0.15, 2
_OF_THE_BEST = 0.3  # A note that scores less than this share of the best is not worth listing beside it.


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
        self.is_awaited = snapshot.alive & ~self.is_known
        self._records = padded[np.where(self.is_known, places, -1)]
        self.likeness = self._records["likeness"]
        self.is_chinese = self._records["is_chinese"]
        self.lengths = self._records["length"]
        self._snapshot = snapshot
        self._translations = answer.translations
        # A model that spreads unrelated texts more widely also translates more loosely, so its excess counts twice.
        self._spread = _SPREAD * answer.spread**2

    def span(self, number: int) -> tuple[int, int]:
        """Return the offsets of a document's best passage. The span is empty if its title matched best."""
        return int(self._records["start"][number]), int(self._records["end"][number])

    def by_chance(self) -> float:
        """Return the most evidence that an unrelated note is likely to have. It grows with the size of the vault."""
        passages = int(self.lengths.sum()) // LONGEST + int(self.is_known.sum())
        return self._spread * math.sqrt(2 * math.log(max(passages, _FEWEST_PASSAGES)))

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


def fuse(keywords: Keywords, meaning: Meaning, weight: float, is_chinese: bool, among: Numbers) -> Judged:
    """Judge each document by its words and its meaning. `weight` is the words' share.

    Only the documents that `among` marks affect others, or an assistant could tell what withheld notes are about.
    """
    dilution = np.maximum(meaning.lengths.astype(np.float32) / _UNDILUTED, 1) ** -_DILUTION
    words = keywords.coverage() * dilution
    likeness = np.where(meaning.is_known, meaning.likeness, np.minimum(words, _LIKENESS_AWAITED))
    telling = words * np.where(meaning.lengths > _SHORT_NOTE, keywords.share_of_words, 1)
    evidence = likeness + _WORDS_EVIDENCE * telling
    if (is_foreign := meaning.is_known & (meaning.is_chinese != is_chinese)).any():
        translated = meaning.translated() * dilution * is_foreign
        penalty = _FOREIGN_PENALTY + _FOREIGN_RIVAL * telling.max(where=among & ~is_foreign, initial=0)
        stand_in = _FOREIGN_LIKENESS * likeness + _FOREIGN_TRANSLATED * translated - penalty
        words = words + is_foreign * stand_in
        evidence += _TRANSLATED_EVIDENCE * translated
    scores = weight * words + (1 - weight) * _MEANING_SCALE * likeness
    for number in list(itertools.islice(descending(scores, keywords.has_word & among), _NOTES_READ)):
        scores[number] += weight * _SEQUENCE_WEIGHT * keywords.in_sequence(number)
    bar = meaning.by_chance() + np.where(is_foreign, _FOREIGN_MARGIN, _MARGIN)
    judged = _judged(scores, evidence * meaning.is_known / bar, meaning.lengths, among)
    by_words = keywords.in_other_words
    if meaning.is_awaited.any():
        by_words = by_words | (meaning.is_awaited & has_enough_words(keywords, meaning.is_awaited & among))
    return Judged(scores, judged.is_match | by_words, judged.is_near & ~by_words)


def by_meaning(meaning: Meaning, among: Numbers) -> Judged:
    """Judge each document by its meaning alone."""
    return _judged(
        meaning.likeness,
        meaning.likeness / (meaning.by_chance() + _MARGIN_BY_MEANING),
        meaning.lengths,
        among,
    )


def _judged(scores: Numbers, shares: Numbers, lengths: Numbers, among: Numbers) -> Judged:
    """Judge the documents by the share of the bar that the evidence of each reaches.

    A note well over the bar shows that the vault has this subject, so others may then fall short of it.
    """
    lowest = _LOWEST_SHARE + _RISE * np.log(np.maximum(lengths.astype(np.float32) / LONGEST, 1))
    least = np.minimum(np.maximum(lowest, 1 - _EASING * (shares.max(where=among, initial=0) - 1)), 1)
    listed = (shares >= least) & (scores >= _OF_THE_BEST * scores.max(where=among, initial=0))
    return Judged(scores, listed, (shares >= _NEARLY) & ~listed)

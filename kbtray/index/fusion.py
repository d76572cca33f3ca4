"""One score from the words of a query and its meaning.

Both sides are on fixed scales, never stretched to their best result. So a side that has found nothing much adds
nothing much, which is what lets a note in another language win, and lets a query find nothing.
"""

import math

import numpy as np

from kbtray.index.keywords import Keywords
from kbtray.index.meaning.records import Answer
from kbtray.index.segments import Numbers
from kbtray.index.snapshot import Snapshot

_MEANING_SCALE = 1.5  # a good match by meaning then counts about as much as a good match by words
# A note in another language cannot have the query's words. These stand in for them:
_FOREIGN_LIKENESS, _FOREIGN_TRANSLATED = 0.75, 0.8
# and these hold it back, the more so when a note in the query's own language fits well.
_FOREIGN_DOUBT, _FOREIGN_RIVAL = 0.05, 0.4
_LIKENESS_AWAITED = 0.5  # the most that is assumed of a note whose vectors are not made yet
# The evidence, words and likeness together, that lists a note:
_ENOUGH = 0.3
# and that the best note needs before any is listed by meaning alone. The more notes, the nearer the nearest by chance.
_CONVINCING, _CONVINCING_PER_DECADE = 0.3, 0.08


class Meaning:
    """The model's answer, with a place for every document of the snapshot."""

    def __init__(self, snapshot: Snapshot, answer: Answer) -> None:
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
            rarity = max(snapshot.rarity(float(np.minimum(best, 1).sum())) - 1, 0.1)
            total += best * rarity
            possible += rarity
        return total / (possible or 1)


def fuse(keywords: Keywords, meaning: Meaning, weight: float, is_chinese: bool) -> tuple[Numbers, Numbers]:
    """Each document's score, and whether there is reason enough to list it."""
    words = keywords.coverage()
    likeness = np.where(meaning.is_known, meaning.likeness, np.minimum(words, _LIKENESS_AWAITED))
    evidence = words + likeness
    if (is_foreign := meaning.is_known & (meaning.is_chinese != is_chinese)).any():
        translated = meaning.translated() * is_foreign
        doubt = _FOREIGN_DOUBT + _FOREIGN_RIVAL * words[~is_foreign].max(initial=0)
        words = words + is_foreign * (_FOREIGN_LIKENESS * likeness + _FOREIGN_TRANSLATED * translated - doubt)
        evidence += translated
    scores = weight * words + (1 - weight) * _MEANING_SCALE * likeness
    has_words = keywords.has_word & (~meaning.is_known | (evidence >= _ENOUGH))
    return scores, has_words | (meaning.is_known & stands_out(evidence))


def stands_out(evidence: Numbers) -> Numbers:
    convincing = _CONVINCING + _CONVINCING_PER_DECADE * math.log10(max(len(evidence), 1))
    enough: Numbers = (evidence >= _ENOUGH) & (evidence.max(initial=0) >= convincing)
    return enough

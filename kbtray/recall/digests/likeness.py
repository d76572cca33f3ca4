"""This module measures how alike notes are, by meaning or by their words, and finds those that belong together.

Each measure has a scale of its own, so each is divided by the value from which two notes are on one topic.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kbtray.index.storage.segments import Numbers
from kbtray.recall.summaries.gist import Gist
from kbtray.text.english import stem
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer, stop_words

_OPENING = 700
_TITLE_WEIGHT, _KEYWORD_WEIGHT, _TAG_WEIGHT = 2, 4, 6
_EVERYDAY = 300
_ALIKE_IN_WORDS = 0.12
_ALIKE_IN_MEANING = 0.45


class Cluster(NamedTuple):
    """A Cluster is a group of alike notes, with the two closer groups that were joined to make it."""

    places: list[int]
    parts: tuple["Cluster", ...] = ()


def likeness_of(gists: Sequence[Gist], vectors: Mapping[str, Numbers], tokenizer: Tokenizer) -> Numbers:
    """Return how alike each pair is: by meaning if both notes have vectors, and otherwise by their words."""
    known = [place for place, gist in enumerate(gists) if gist.note.path in vectors]
    words = [_words(gist, tokenizer) if len(known) < len(gists) else Counter() for gist in gists]
    likeness = _cosines_of_words(words, tokenizer) / _ALIKE_IN_WORDS
    if known:
        rows = np.stack([vectors[gists[place].note.path] for place in known])
        likeness[np.ix_(known, known)] = rows @ rows.T / _ALIKE_IN_MEANING
    return likeness


def clusters(likeness: Numbers) -> list[Cluster]:
    """Cluster by average linkage. Each round joins all the pairs that are each other's nearest."""
    groups = {place: Cluster([place]) for place in range(len(likeness))}
    between = likeness.copy()
    np.fill_diagonal(between, -np.inf)
    while groups:
        nearest = between.argmax(axis=1).tolist()
        mutual = [(a, b) for a, b in enumerate(nearest) if a < b and nearest[b] == a]
        if not (pairs := [(a, b) for a, b in mutual if between[a, b] >= 1]):
            break
        for a, b in pairs:
            first, second = groups[a], groups.pop(b)
            groups[a] = Cluster(first.places + second.places, (first, second))
            share = len(first.places) / len(groups[a].places)
            between[a] = between[:, a] = between[a] * share + between[b] * (1 - share)
            between[b] = between[:, b] = -np.inf
    return list(groups.values())


def _words(gist: Gist, tokenizer: Tokenizer) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text, weight in ((gist.text[:_OPENING], 1), (gist.note.title, _TITLE_WEIGHT)):
        for word in tokenizer.words(fold(text)):
            if len(word) > 1 and not word[0].isdigit() and word not in stop_words():
                counts[stem(word)] += weight
    for words, weight in ((gist.keywords, _KEYWORD_WEIGHT), (gist.note.tags, _TAG_WEIGHT)):
        counts.update(dict.fromkeys((stem(fold(word)) for word in words), weight))
    return counts


def _cosines_of_words(notes: Sequence[Counter[str]], tokenizer: Tokenizer) -> Numbers:
    """Return the cosine of each pair's TF-IDF vectors. It is summed word by word, since few notes share any one."""
    holders: dict[str, list[int]] = {}
    for place, words in enumerate(notes):
        for word in words:
            holders.setdefault(word, []).append(place)
    products, lengths = np.zeros((len(notes), len(notes)), np.float32), np.zeros(len(notes), np.float32)
    for word, places in holders.items():
        # In a quiet week every word is rare, so the language's own frequencies have a say.
        rarity = math.log((len(notes) + 20) / max(len(places), 2))
        rarity /= math.log(tokenizer.commonness(word) + _EVERYDAY)
        weights = np.array([notes[place][word] for place in places], np.float32) ** 0.8 * rarity
        lengths[places] += weights**2
        if len(places) > 1:
            products[np.ix_(places, places)] += np.outer(weights, weights)
    norms = np.sqrt(lengths) + 1e-9
    return products / np.outer(norms, norms)

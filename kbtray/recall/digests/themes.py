"""This module groups notes into themes by the words that they share, and names each theme."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbtray.index.storage.segments import Numbers
from kbtray.recall.summaries.gist import Gist
from kbtray.text.english import stem
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer, stop_words

_OPENING = 700
_TITLE_WEIGHT, _KEYWORD_WEIGHT, _TAG_WEIGHT = 2, 4, 6
_ALIKE = 0.08  # Two groups join if the mean cosine between their notes is at least this.
_EVERYDAY = 300
_NAME_WORDS = 3


@dataclass(frozen=True)
class NoteGroup:
    """A NoteGroup is one theme: a few words that name it, and its notes."""

    names: list[str]
    members: list[Gist]  # the most typical first


def group(gists: Sequence[Gist], tokenizer: Tokenizer) -> list[NoteGroup]:
    """Return the themes, the largest first. A note that is like no other is in none of them."""
    likeness = _likeness([_words(gist, tokenizer) for gist in gists], tokenizer)
    groups = []
    for places in _clusters(likeness):
        typical = likeness[np.ix_(places, places)].sum(axis=1)
        members = [gists[places[at]] for at in np.argsort(-typical, kind="stable")]
        names = _names(members, gists) if len(members) > 1 else []
        # A note under a heading that it has nothing to do with is worse than a note under none.
        members = [gist for gist in members if _is_named(gist, names)]
        if len(members) > 1:
            groups.append((len(members), float(typical.mean()), NoteGroup(names, members)))
    return [each for *_, each in sorted(groups, key=lambda each: each[:2], reverse=True)]


def _words(gist: Gist, tokenizer: Tokenizer) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text, weight in ((gist.text[:_OPENING], 1), (gist.note.title, _TITLE_WEIGHT)):
        for word in tokenizer.words(fold(text)):
            if len(word) > 1 and not word[0].isdigit() and word not in stop_words():
                counts[stem(word)] += weight
    for words, weight in ((gist.keywords, _KEYWORD_WEIGHT), (gist.note.tags, _TAG_WEIGHT)):
        counts.update(dict.fromkeys((stem(fold(word)) for word in words), weight))
    return counts


def _likeness(notes: Sequence[Counter[str]], tokenizer: Tokenizer) -> Numbers:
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


def _clusters(likeness: Numbers) -> list[list[int]]:
    """Cluster by average linkage. Each round joins all the pairs that are each other's nearest."""
    groups = {place: [place] for place in range(len(likeness))}
    between = likeness.copy()
    np.fill_diagonal(between, -np.inf)
    while groups:
        nearest = between.argmax(axis=1).tolist()
        mutual = [(a, b) for a, b in enumerate(nearest) if a < b and nearest[b] == a]
        if not (pairs := [(a, b) for a, b in mutual if between[a, b] >= _ALIKE]):
            break
        for a, b in pairs:
            share = len(groups[a]) / (len(groups[a]) + len(groups[b]))
            between[a] = between[:, a] = between[a] * share + between[b] * (1 - share)
            between[b] = between[:, b] = -np.inf
            groups[a] += groups.pop(b)
    return list(groups.values())


def _is_named(gist: Gist, names: Sequence[str]) -> bool:
    """Return whether the note bears the theme's first name, or mentions two of its names."""
    labels = fold(" ".join([gist.note.title, *gist.note.tags, *gist.keywords]))
    bears_first = any(fold(name) in labels for name in names[:1])
    return bears_first or sum(fold(name) in gist.subject for name in names) > 1


def _names(members: Sequence[Gist], everyone: Sequence[Gist]) -> list[str]:
    """Return the tags and keywords that these notes share and the others lack, the best first."""
    votes: Counter[str] = Counter()
    for gist in members:
        votes.update({word: 1 / math.sqrt(rank + 2) for rank, word in enumerate(gist.keywords)})
        votes.update(gist.note.tags)
    scores = {}
    for word, vote in votes.most_common(12):
        folded = fold(word)
        inside, anywhere = (sum(folded in gist.subject for gist in among) for among in (members, everyone))
        if inside >= max(2, len(members) / 2) and not re.fullmatch("[a-z]{1,2}", word):
            titled = sum(folded in fold(gist.note.title) for gist in members)
            scores[word] = vote * (inside + 2 * titled) * math.sqrt(inside / anywhere)
    names: list[str] = []
    for word in sorted(scores, key=scores.__getitem__, reverse=True):
        if not any(stem(fold(word)) in fold(name) or stem(fold(name)) in fold(word) for name in names):
            names.append(word)
    return names[:_NAME_WORDS]

"""This module finds notes on the same subject, going by the words that set a note apart."""

import math
from collections import Counter

import numpy as np

from kbtray.index.search.fusion import Meaning
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.segments import Numbers
from kbtray.text.english import stem
from kbtray.text.folding import fold
from kbtray.text.passages import SHORTEST
from kbtray.text.words import Tokenizer, is_content_word, names

ENOUGH_TEXT = 4_000
_CANDIDATE_WORDS, _TELLING_WORDS = 80, 30
_FEWEST_SHARED = 3
_RELATED = 0.39
# The more passages a note's vector averages, the more of it is style, which makes any two long notes look alike.
_BY_STYLE, _MOST_AVERAGED = 0.07, 25
_EVERYDAY = 300  # Words that jieba's corpus has more often than about this count for less.


def shared_words(snapshot: Snapshot, tokenizer: Tokenizer, title: str, text: str) -> Numbers:
    """Return, for each document, the share of this text's most distinctive words that it has, from 0 to 1."""
    text = f"{title}\n{title}\n{text[:ENOUGH_TEXT]}"
    folded = fold(text)
    words = tokenizer.chinese_words(folded) + [name.written for name in names(text, folded)]
    counts = Counter(map(stem, filter(is_content_word, words)))
    # In a small vault every word is rare, so a word's frequency in the language at large counts too.
    weights = {
        word: (1 + math.log(count)) / math.log(tokenizer.commonness(word) + _EVERYDAY) ** 2
        for word, count in counts.items()
    }
    holders = {word: snapshot.scored(word) for word in _heaviest(weights, _CANDIDATE_WORDS)}
    # A word that no other note has counts like one that a few have, or names would outweigh the subject.
    rarity = {word: snapshot.rarity(len(numbers)) for word, (numbers, _) in holders.items()}
    weights = {word: weights[word] * snapshot.rarity(max(len(holders[word][0]), 2)) for word in holders}
    telling = _heaviest(weights, _TELLING_WORDS)
    shares, shared = np.zeros(len(snapshot.doc_ids), np.float32), np.zeros(len(snapshot.doc_ids), np.int8)
    for word in telling:
        numbers, scores = holders[word]
        shares[numbers] += weights[word] * np.minimum(scores / (1.5 * rarity[word]), 1)
        shared[numbers] += 1
    return np.where(shared >= _FEWEST_SHARED, shares / (sum(map(weights.__getitem__, telling)) or 1), 0)


def relatedness(shared: Numbers, meaning: Meaning, is_chinese: bool) -> Numbers:
    """Return each document's score from 0 to about 1, with 0 for one that is not worth mentioning.

    A note in another language shares no words, so it is judged by its meaning alone.
    """
    is_same_language = meaning.is_chinese == is_chinese
    likeness = meaning.likeness - _BY_STYLE * np.log(np.clip(meaning.lengths / SHORTEST, 1, _MOST_AVERAGED))
    both = np.where(is_same_language, (likeness + 2 * shared) / 2, likeness * 0.9)
    scores = np.where(meaning.is_known, both, 2 * shared)
    return np.where(scores >= _RELATED, scores, 0)


def _heaviest(weights: dict[str, float], count: int) -> list[str]:
    return sorted(weights, key=weights.__getitem__, reverse=True)[:count]

"""This module picks a note's keywords by their frequency, favouring the title and the openings of paragraphs."""

import math
import re
from collections import Counter

from kbtray.text.folding import fold
from kbtray.text.markdown import prose
from kbtray.text.words import Tokenizer, is_content_word

MOST = 8
_TITLE_WEIGHT = 5
_OPENING_WEIGHT = 2
_OPENING_WORDS = 12
_ENOUGH_TEXT = 20_000


def keywords(tokenizer: Tokenizer, title: str, markdown: str) -> list[str]:
    """Return the note's best few words, each spelt as the note most often spells it."""
    text = prose(markdown)[:_ENOUGH_TEXT]
    weights: Counter[str] = Counter()
    for word in tokenizer.words(fold(title)):
        weights[word] += _TITLE_WEIGHT
    for paragraph in text.splitlines():
        for place, word in enumerate(tokenizer.words(fold(paragraph))):
            weights[word] += _OPENING_WEIGHT if place < _OPENING_WORDS else 1

    def score(word: str) -> float:
        # An everyday word is frequent in any text, so its frequency says less.
        return weights[word] / math.log(tokenizer.commonness(word) + 300)

    best = sorted(filter(is_content_word, weights), key=score, reverse=True)[:MOST]
    whole = f"{text}\n{title}"
    folded = fold(whole)
    return [_as_written(word, whole, folded) for word in best]


def _as_written(word: str, text: str, folded: str) -> str:
    matches = re.finditer(rf"(?<![a-z]){re.escape(word)}(?![a-z])", folded)
    spellings = Counter(text[match.start() : match.end()] for match in matches)
    return max(spellings, key=spellings.__getitem__, default=word)

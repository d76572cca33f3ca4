"""This module picks a note's keywords by their frequency, favouring the title and the openings of paragraphs."""

import math
import re
from collections import Counter

from kbtray.text.folding import fold
from kbtray.text.inert import FORMULA
from kbtray.text.running_text import running_text
from kbtray.text.words import Tokenizer, is_content_word

MOST = 8
_TITLE_WEIGHT = 5
_OPENING_WEIGHT = 2
_OPENING_WORDS = 12
_ENOUGH_TEXT = 20_000
_FORMULA = re.compile(rf"\\\\|\\\$|{FORMULA}")  # An escaped dollar opens no formula.
# Some pages write TeX with no dollars around it. In a Windows path, a backslash follows a letter or a colon.
_NOT_WORDS = re.compile(
    r"\\(?:begin|end) ?\{\w+\*?\}|(?<![A-Za-z:])(?:\\[A-Za-z]+)+|\\[a-z]+(?= ?[{_^])|https?://[!-~]+"
)


def keywords(tokenizer: Tokenizer, title: str, markdown: str) -> list[str]:
    """Return the note's best few words, each spelt as the note most often spells it."""
    text, title = _words_of(markdown), _NOT_WORDS.sub(" ", title)
    weights: Counter[str] = Counter()
    for word in tokenizer.words(fold(title)):
        weights[word] += _TITLE_WEIGHT
    for paragraph in text.splitlines():
        for place, word in enumerate(tokenizer.words(fold(paragraph))):
            weights[word] += _OPENING_WEIGHT if place < _OPENING_WORDS else 1

    def score(word: str) -> float:
        # An everyday word is frequent in any text, so its frequency says less.
        return weights[word] / math.log(tokenizer.commonness(word) + 300)

    for plural in [word for word in weights if _is_plural_among(word, weights)]:
        rarer, commoner = sorted([plural, plural[:-1]], key=weights.__getitem__)
        weights[commoner] += weights.pop(rarer, 0)
    best = sorted(filter(is_content_word, weights), key=score, reverse=True)[:MOST]
    whole = f"{text}\n{title}"
    folded = fold(whole)
    return [_as_written(word, whole, folded) for word in best]


def _words_of(markdown: str) -> str:
    """Return the running text without its formulas and addresses, whose parts would pass for words."""
    without_formulas = _FORMULA.sub(_outside_formula, markdown)
    return _NOT_WORDS.sub(" ", running_text(without_formulas, _ENOUGH_TEXT))


def _outside_formula(match: re.Match[str]) -> str:
    return " " if match[0].startswith("$") else match[0]


def _is_plural_among(word: str, words: Counter[str]) -> bool:
    """Return whether the text has the word's singular too. Short ones, such as `ios` and `io`, may be unrelated."""
    return len(word) > 3 and word.endswith("s") and word[:-1] in words and is_content_word(word[:-1])


def _as_written(word: str, text: str, folded: str) -> str:
    matches = re.finditer(rf"(?<![a-z]){re.escape(word)}(?![a-z])", folded)
    spellings = Counter(text[match.start() : match.end()] for match in matches)
    return max(spellings, key=spellings.__getitem__, default=word)

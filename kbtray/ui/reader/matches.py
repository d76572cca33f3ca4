"""This module finds what a search has matched in a note, so that the reader can mark it and open there."""

import functools
import re
from collections.abc import Sequence

from kbtray.index.search.results import Hit
from kbtray.text.folding import fold
from kbtray.ui.common.typography import word_pattern
from kbtray.ui.reader.document import Document

# This much may stand between two letters of a passage: in the shown text, and in its Markdown.
_SHOWN_GAP = r"(?:\[\d+\]|[\W_])*+"
_WRITTEN_GAP = r"(?:\]\([^()\s]*\)|\^\[[^\]]*\]|\[\^\w+\]|[\W_]){0,12}"
_FORMULA_OR_FOOTNOTE = re.compile(r"\$\$[^$]+\$\$|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)|\[\^\w+\]|\[\d+\]")
# A passage is looked for by these of its letters in turn, since something unforeseen may stand among the first.
_PASSAGE_LETTERS = (slice(0, 24), slice(8, 24), slice(24, 40), slice(0, 8))
_SHORTEST_SENTENCE = 10  # letters
_LONGEST_PASSAGE = 2500


def pattern_of(words: Sequence[str]) -> re.Pattern[str] | None:
    """Return the pattern that finds folded words in a document's folded text, or None if there are none.

    A word may be a whole sentence, which is then found by its letters, whatever formulas and footnotes it has.
    """
    return _pattern_of(tuple(sorted(filter(None, words), key=len, reverse=True)))


def seeks_match(hit: Hit, words: Sequence[str]) -> bool:
    """Return whether the user needs to be shown why a note was found. They do not if its title has all the words."""
    return not all(word in fold(hit.title) for word in words)


def position_of_match(document: Document, hit: Hit, words: Sequence[str]) -> int:
    """Return the position of the first of the query's words in the hit's passage, or failing that in the note."""
    if not (seeks_match(hit, words) and (pattern := pattern_of(words))):
        return 0
    passage = _start_of_passage(document.folded, fold(hit.passage), _SHOWN_GAP, document.body_start)
    return _first_match(document.folded, pattern, passage, document.body_start)


def offset_of_match(markdown: str, hit: Hit, words: Sequence[str]) -> int:
    """Return about where that position is in the note's Markdown, without parsing it."""
    pattern = re.compile("|".join(map(re.escape, words)), re.IGNORECASE)
    return _first_match(markdown, pattern, _start_of_passage(markdown, hit.passage, _WRITTEN_GAP, 0), 0)


@functools.lru_cache(maxsize=4)
def _pattern_of(words: tuple[str, ...]) -> re.Pattern[str] | None:
    def choice(word: str) -> str:
        letters = _letters(word)
        return _SHOWN_GAP.join(letters) if len(letters) >= _SHORTEST_SENTENCE else word_pattern(word)

    return re.compile("|".join(map(choice, words))) if words else None


def _first_match(text: str, pattern: re.Pattern[str], passage: int | None, start: int) -> int:
    """Return the first match in a passage, or the passage's start. With no passage, return the first match or 0."""
    if passage is None:
        return found.start() if (found := pattern.search(text, start)) else 0
    return found.start() if (found := pattern.search(text, passage, passage + _LONGEST_PASSAGE)) else passage


def _start_of_passage(text: str, passage: str, gap: str, start: int) -> int | None:
    letters = _letters(passage)
    for part in _PASSAGE_LETTERS:
        is_telling = letters and (not part.start or len(letters) >= part.stop)
        if is_telling and (found := re.compile(gap.join(letters[part])).search(text, start)):
            return found.start()
    return None


def _letters(text: str) -> list[str]:
    return re.findall(r"[^\W_]", _FORMULA_OR_FOOTNOTE.sub("", text))

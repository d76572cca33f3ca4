"""This module finds a passage in the text that a note shows, whatever white space either has."""

import bisect
import itertools
import re
from collections.abc import Iterator
from functools import cached_property

from kbtray.text.highlights import Span
from kbtray.text.shown import ShownText

# A window gives U+FFFC for each picture in a selection.
IGNORED = r"\s\xad\u200b\u200e\u200f\u2060\ufeff\ufffc"
_VISIBLE = re.compile(f"[^{IGNORED}]+")
_LETTERS = re.compile(r"[^\W_]+")
_FOOTNOTE_NUMBER = re.compile(r"\[\^?\d{1,3}\]")
# These are the letters of the scripts that come before Chinese in Unicode, which put spaces between words.
_INSIDE_A_WORD = re.compile(r"(?<=\w)(?<=[\0-\u2e7f])(?=\w)(?=[\0-\u2e7f])")
# A keyboard gives straight quotation marks and hyphens where a page has typeset ones.
AS_TYPED = str.maketrans("‘’“”‐‑–—", "''\"\"----")
_ENOUGH_LETTERS = 12
_MOST_REPEATS = 20_000


def visible(text: str) -> str:
    """Return the text without white space and zero-width characters, which is how passages are compared."""
    return "".join(_VISIBLE.findall(text))


class _Extract:
    """An _Extract is the characters of a text that a pattern matches, each of which knows its place in that text."""

    def __init__(self, text: str, kept: re.Pattern[str]) -> None:
        self._kept = kept
        self._text = "".join(kept.findall(text))
        self._places = [place for match in kept.finditer(text) for place in range(*match.span())]

    def occurrences(self, passage: str) -> Iterator[Span]:
        wanted, found = "".join(self._kept.findall(passage)), -1
        while wanted and (found := self._text.find(wanted, found + 1)) >= 0:
            yield self._places[found], self._places[found + len(wanted) - 1] + 1

    def agreement(self, place: int, before: str) -> int:
        """Return how many of the characters just ahead of a place are the same as the last ones of `before`."""
        end = bisect.bisect_left(self._places, place)

        def differs(count: int) -> bool:
            return count > len(before) or not self._text.endswith(before[-count:], 0, end)

        too_many = 1
        while not differs(too_many):
            too_many *= 2
        return bisect.bisect_left(range(1, too_many), True, key=differs)


class PassageFinder:
    """A PassageFinder looks for any number of passages in one note."""

    def __init__(self, shown: ShownText) -> None:
        self._shown = shown
        self._visible = _Extract(shown.text, _VISIBLE)
        self._literal_blocks = [block for block in shown.blocks if block.token.type != "inline"]

    def find(self, passage: str, before: str = "") -> Span | None:
        """Return where the passage is in the shown text, or None if it is not there.

        Of several, the one that follows `before` wins, then whole words, then prose, and then the first.
        """
        spans = list(itertools.islice(self._visible.occurrences(passage), _MOST_REPEATS))
        if not spans and (unnumbered := _FOOTNOTE_NUMBER.sub("", passage)) != passage:
            return self.find(unnumbered, before)
        if not spans:
            spans = list(
                itertools.islice(self._typed.occurrences(passage.translate(AS_TYPED)), _MOST_REPEATS)
            )
        if not spans and len("".join(_LETTERS.findall(passage))) >= _ENOUGH_LETTERS:
            # A browser or a new version of the page may give other quotation marks, dashes or bullets.
            found = itertools.islice(self._letters.occurrences(passage), _MOST_REPEATS)
            spans = [self._with_punctuation(span, visible(passage)) for span in found]
        context = visible(before)
        return max(spans, key=lambda span: self._fitness(span, context), default=None)

    @cached_property
    def _typed(self) -> _Extract:
        return _Extract(self._shown.text.translate(AS_TYPED), _VISIBLE)

    @cached_property
    def _letters(self) -> _Extract:
        return _Extract(self._shown.text, _LETTERS)

    def _with_punctuation(self, span: Span, passage: str) -> Span:
        """Take in the punctuation at the passage's ends, as far as the note has the same."""
        text, (start, end) = self._shown.text, span
        first, *_, last = _LETTERS.split(passage)
        start -= _shared_length(first[::-1], text[max(start - len(first), 0) : start][::-1])
        return start, end + _shared_length(last, text[end : end + len(last)])

    def _fitness(self, span: Span, before: str) -> tuple[int, bool, bool]:
        text, (start, end) = self._shown.text, span
        return (
            self._visible.agreement(start, before),
            not any(_INSIDE_A_WORD.match(text, edge) for edge in span),
            not any(block.start < end and start < block.end for block in self._literal_blocks),
        )


def _shared_length(one: str, other: str) -> int:
    pairs = zip(one, other, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))

"""This module prepares text for a QTextLayout: it marks a query's words, and gives quotation marks the right width.

Chinese and English share the characters ‘ ’ “ ” and …, which a Chinese font draws a whole character wide and a Latin
font draws narrow. Qt takes them from the first font that has them, whatever the language around them.
"""

import functools
import itertools
import re
from collections.abc import Sequence

from PySide6.QtGui import QFont, QFontMetricsF, QTextCharFormat, QTextLayout

from kbtray.text.folding import UNSPACED, fold

CHINESE_FAMILIES = ["PingFang SC", "Microsoft YaHei UI", "Noto Sans CJK SC", "Source Han Sans SC"]
_LATIN_FAMILIES = ["Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans", "Nimbus Sans", "DejaVu Sans"]
_MOST_SPANS = 300
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_CHINESE = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
# A whole quotation is matched at once, so that both of its marks get the same width.
_SHARED = re.compile("“[^“”]{0,300}”|(?<![A-Za-z])‘[^‘’]{0,300}’(?![A-Za-z])|[‘’“”]|…+|——+")


def punctuation_formats(text: str, font: QFont) -> list[QTextLayout.FormatRange]:
    """Return the formats that make shared punctuation wide in Chinese and narrow elsewhere, in a layout of `font`."""
    if not _SHARED.search(text):
        return []
    metrics = QFontMetricsF(font)
    is_font_wide = metrics.horizontalAdvance("’") > metrics.horizontalAdvance("x")
    other = QTextCharFormat()
    other.setFontFamilies(_LATIN_FAMILIES if is_font_wide else CHINESE_FAMILIES)
    marks = _shared_marks(as_qt_counts(text))
    return [format_range(at, 1, other) for at, is_chinese in marks.items() if is_chinese != is_font_wide]


def marked_spans(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the start and length of each match in UTF-16 units, which is how Qt counts. `words` must be folded."""
    if not any(words):
        return []
    matches = _any_word(tuple(words)).finditer(as_qt_counts(fold(text)))
    return [(match.start(), len(match[0])) for match in itertools.islice(matches, _MOST_SPANS)]


def format_range(start: int, length: int, style: QTextCharFormat) -> QTextLayout.FormatRange:
    span = QTextLayout.FormatRange()
    span.start, span.length, span.format = start, length, style
    return span


def as_qt_counts(text: str) -> str:
    """Double each character that takes two UTF-16 units, so that Python's offsets become Qt's."""
    # WORKAROUND: A template would import `re` at each call, and PySide makes every import slow.
    return _TWO_UNITS.sub(lambda match: match[0] * 2, text)


def word_pattern(word: str) -> str:
    """Return the pattern for a query's word. One or two letters must start a word, so "ai" is not marked in "said"."""
    return f"(?<![a-z]){word}" if re.fullmatch("[a-z]{1,2}", word) else re.escape(word)


@functools.lru_cache(maxsize=4)
def _any_word(words: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    return re.compile("|".join(word_pattern(as_qt_counts(word)) for word in longest_first))


def _shared_marks(text: str) -> dict[int, bool]:
    """Return the offset of each shared punctuation mark, and whether it belongs to Chinese text."""
    marks: dict[int, bool] = {}
    at = 0
    while match := _SHARED.search(text, at):
        start, end = match.span()
        is_chinese = bool(_CHINESE.search(text, max(0, start - 1), end + 1))
        is_quotation = match[0][0] in "“‘"
        for offset in (start, end - 1) if is_quotation else range(start, end):
            marks.setdefault(offset, is_chinese)
        at = start + 1 if is_quotation else end
    return marks

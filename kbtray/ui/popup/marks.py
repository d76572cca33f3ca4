"""This module finds a query's words in a text, so that they can be highlighted."""

import itertools
import re
from collections.abc import Sequence

from kbtray.text.folding import fold

_MOST_SPANS = 300


def marked_spans(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the start and length of each match in UTF-16 units, which is how Qt counts. `words` must be folded."""
    if not (words := sorted(filter(None, words), key=len, reverse=True)):
        return []
    pattern = "|".join(re.escape(_as_qt_counts(word)) for word in words)
    matches = re.finditer(pattern, _as_qt_counts(fold(text)))
    return [(match.start(), len(match[0])) for match in itertools.islice(matches, _MOST_SPANS)]


def _as_qt_counts(text: str) -> str:
    """Double each character that takes two UTF-16 units, so that Python's offsets become Qt's."""
    return re.sub("[\U00010000-\U0010ffff]", r"\g<0>\g<0>", text)

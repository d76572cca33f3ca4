"""Where a query's words are in a text, counted as Qt counts."""

import itertools
import re
from collections.abc import Sequence

from kbtray.text.folding import fold

_MOST = 300


def marked_spans(text: str, words: Sequence[str]) -> list[tuple[int, int]]:
    """Start and length, in UTF-16 units."""
    if not (words := sorted(filter(None, words), key=len, reverse=True)):
        return []
    # Each character outside the basic plane becomes two, so that Python's offsets are Qt's.
    pattern = "|".join(re.escape(_as_qt_counts(word)) for word in words)
    matches = re.finditer(pattern, _as_qt_counts(fold(text)))
    return [(match.start(), len(match[0])) for match in itertools.islice(matches, _MOST)]


def _as_qt_counts(text: str) -> str:
    return re.sub("[\U00010000-\U0010ffff]", r"\g<0>\g<0>", text)

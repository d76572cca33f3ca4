"""The few lines that show why a note was found."""

import json
from collections.abc import Sequence

LENGTH = 140
_LEAD = 20
_ANCHOR_WORDS = 3


def best_offset(folded: str, phrase: str, words: Sequence[str]) -> int:
    """Where the query as typed is, or else where most of its words meet. `words` are rarest first."""
    if phrase and (offset := folded.find(phrase)) >= 0:
        return offset
    best, most, anchors = 0, 0, 0
    for word in words:
        if (offset := folded.find(word)) >= 0:
            window = folded[max(offset - _LEAD, 0) : offset + LENGTH - _LEAD]
            if (count := sum(other in window for other in words)) > most:
                best, most = offset, count
            if (anchors := anchors + 1) == _ANCHOR_WORDS:
                break
    return best


def snippet_at(text: str, offset: int) -> str:
    earliest = max(offset - _LEAD, 0)
    start = max(text.rfind("\n", earliest, offset) + 1, earliest)
    lead = "…" if start and text[start - 1] != "\n" else ""
    return lead + " ".join(text[start : start + LENGTH].split()) + "…" * (start + LENGTH < len(text))


def heading_at(headings_json: str, offset: int) -> str:
    """The path of headings above an offset."""
    path: list[tuple[int, str]] = []
    for start, level, text in json.loads(headings_json):
        if start > offset:
            break
        path = [*(above for above in path if above[0] < level), (level, text)]
    return " › ".join(text for _, text in path)

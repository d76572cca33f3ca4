"""This module picks the few lines of a note that show why it was found."""

import re
from collections.abc import Sequence

import msgspec

from kbtray.core.i18n import tr
from kbtray.text.folding import fold, one_line
from kbtray.text.running_text import is_greeting

LENGTH = 140
_LEAD = 20
BEFORE, AFTER = _LEAD + 1, LENGTH + 1  # `excerpt` looks at no more characters around its offset.
_OPENING, _LONGEST_GREETING = 30, 30
# The heading above a note's summary has this level, which none of its own can have. One more heading ends the summary.
SUMMARY_LEVEL = 0
_ANCHOR_WORDS, _ANCHOR_PLACES = 3, 4
_REST_OF_WORD = re.compile(r"(?<=[A-Za-z\d])[A-Za-z\d]++\W*")

Headings = list[tuple[int, int, str]]  # offset, level and text


def best_offset(folded: str, phrases: Sequence[str], words: Sequence[str], nearest: tuple[int, int]) -> int:
    """Return the offset of the query as typed, or else of where most of its words meet. `words` are rarest first.

    The span that is `nearest` in meaning wins unless clearly more of the words meet elsewhere.
    """
    for phrase in phrases:
        if (offset := folded.find(phrase)) >= 0:
            return offset
    offset, count = _meeting(folded, words)
    start, end = nearest
    if start == end:
        return offset
    within, count_within = _meeting(folded[start:end], words)
    return start + within if count <= count_within + 1 else offset


def _meeting(folded: str, words: Sequence[str]) -> tuple[int, int]:
    """Return the offset around which a snippet would have the most of these words, and how many that is."""
    present = [word for word in words if word in folded]
    best, most = 0, 0
    for anchor in present[:_ANCHOR_WORDS]:
        offset = -1
        for _ in range(_ANCHOR_PLACES):
            if most == len(present) or (offset := folded.find(anchor, offset + 1)) < 0:
                break
            window = folded[max(offset - _LEAD, 0) : offset + LENGTH - _LEAD]
            if (count := sum(map(window.__contains__, present))) > most:
                best, most = offset, count
    return best, most


def excerpt(text: str, offset: int) -> tuple[str, str]:
    """Return the snippet around an offset, and the words that it opens with."""
    earliest = max(offset - _LEAD, 0)
    start = max(text.rfind("\n", earliest, offset) + 1, text.rfind("。", earliest, offset) + 1, earliest)
    if (cut := _REST_OF_WORD.match(text, start)) and cut.end() <= offset:
        start = cut.end()
    lead = "…" if start and text[start - 1] not in "\n。" else ""
    shown = text[start : start + LENGTH]
    opening = shown.lstrip()[:_OPENING].partition("\n")[0].rstrip()
    tail = "…" if start + LENGTH < len(text) else ""
    return lead + " ".join(shown.split()) + tail, opening


def labelled_excerpt(stretch: str, start: int, offset: int, headings: Headings) -> tuple[str, str]:
    """Return the `excerpt` of a stretch that begins at `start` in a note's text, keeping the note's summary apart.

    A model may have written the summary, so it must never pass for the note's own words.
    """
    if len(headings) > 1 and headings[-2][1] == SUMMARY_LEVEL and offset < (end := headings[-1][0]):
        if offset < headings[-2][0]:
            return excerpt(stretch[: headings[-2][0] - start], offset - start)
        return tr("Summary: {summary}", summary=excerpt(stretch[: end - start], offset - start)[0]), ""
    return excerpt(stretch, offset - start)


def opening(text: str, title: str) -> str:
    """Return the first words of a note's text, less first lines that only repeat its title or greet the reader."""
    lines = text.lstrip().split("\n", 2)
    if fold(one_line(lines[0])) == fold(title):
        del lines[0]
    if len(lines) > 1 and len(lines[0]) <= _LONGEST_GREETING and is_greeting(fold(lines[0])):
        del lines[0]
    return excerpt("\n".join(lines), 0)[0]


def read_headings(stored: str) -> Headings:
    headings: Headings = msgspec.json.decode(stored)
    return headings


def heading_at(headings: Headings, offset: int) -> str:
    """Return the path of the headings above an offset, such as `Setup › Linux`."""
    path: list[str] = []
    above = 7
    for start, level, text in reversed(headings):
        if start <= offset and level < above:
            path.insert(0, tr("Summary") if level == SUMMARY_LEVEL else text)
            above = level if level > 1 else SUMMARY_LEVEL
    return " › ".join(path)

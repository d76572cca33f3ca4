"""This module cuts a note's text into overlapping passages, each of which is a pair of offsets into the text."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

SHORTEST, LONGEST = 300, 500
_OVERLAP = 0.15
_SENTENCE_END = re.compile(r"""[。！？；…]+[”’」』）]*\s*|(?<![.!?])[.!?]++["'”’)]*+\s+|\n""")
_PAUSE = re.compile(r"[，、：,;:]\s*|\s+")

Span = tuple[int, int]


def passages(text: str, section_starts: Sequence[int] = ()) -> list[Span]:
    """Cut the text into passages, and return the start and end of each.

    None crosses a heading, so each lies under one path of headings, and an edit moves no cut in another section.
    """
    edges = [0]
    for previous, start in itertools.pairwise([-1, *section_starts]):
        # A heading with nothing under it but the next heading joins that section.
        if previous < 0 or text.count("\n", previous, start) > 1:
            edges.append(start)
    sections = itertools.pairwise([*edges, len(text)])
    return [span for start, end in sections if start < end for span in _cut(text, start, end)]


def sentences(text: str) -> list[str]:
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in itertools.pairwise(ends) if start < end]


def _cut(text: str, start: int, end: int) -> Iterator[Span]:
    ends = [match.end() for match in _SENTENCE_END.finditer(text, start, end)]
    while end - start > LONGEST:
        stop = _nearest(text, ends, start + SHORTEST, start + (SHORTEST + LONGEST) // 2, start + LONGEST)
        yield start, stop
        overlap = int((stop - start) * _OVERLAP)
        start = _nearest(text, ends, stop - 2 * overlap, stop - overlap, stop - overlap // 3)
    yield start, end


def _nearest(text: str, ends: list[int], earliest: int, ideal: int, latest: int) -> int:
    """Return the sentence end nearest to `ideal`, or failing that the nearest pause, or else `ideal` itself."""
    within = ends[bisect.bisect_left(ends, earliest) : bisect.bisect_right(ends, latest)]
    within = within or [match.end() for match in _PAUSE.finditer(text, earliest, latest)]
    return min(within, key=lambda offset: abs(offset - ideal), default=ideal)

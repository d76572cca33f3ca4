"""This module puts the text of a page in the order of reading, by cutting it at the gutters between its columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from kbtray.capture.files.readers.layout import signs
from kbtray.capture.files.readers.layout.page import (
    NO_SPACE,
    Line,
    Span,
    bands_of,
    lines_of,
    spans_of,
    split_at_spaces,
)

_NARROWEST_PROSE = 11  # in units of the type's size
_MOST_GUTTERS_TRIED = 10
_MOST_CUTS = 12  # Each cut looks at all its text again.


def in_reading_order(spans: Sequence[Span], cuts: int = 0) -> Iterator[list[Line]]:
    """Yield the lines of each column, and of each stretch above, between or below the columns."""
    if not (lines := lines_of(spans)):
        return
    found = [
        (stretch, x)
        for x, size in (_edges(lines) if cuts < _MOST_CUTS else [])
        for stretch in _stretches_in_columns(lines, x, size)
    ]
    if not found:
        yield lines
        return
    stretch, x = max(found, key=lambda each: len(each[0]))
    # Cutting out the longest stretch must not cut off the end of one that begins well above it.
    place = {line: number for number, line in enumerate(lines)}
    cut = (each for each in found if place[each[0][0]] + 2 < place[stretch[0]] <= place[each[0][-1]])
    stretch, x = next(cut, (stretch, x))
    start = place[stretch[0]]
    above, below = spans_of(lines[:start]), spans_of(lines[start + len(stretch) :])
    for part in (above, *_sides(stretch, x), below):
        yield from in_reading_order(part, cuts + 1)


def _edges(lines: Sequence[Line]) -> list[tuple[float, float]]:
    """Return the likeliest places just left of a column, each with the size of the type there."""
    cells = [cell for line in lines for cell in ([line] if len(line.spans) == 1 else line.cells)]
    first_end = min(cell.right for cell in cells)
    widths: Counter[int] = Counter()
    sizes = {}
    for cell in cells:
        if cell.left > first_end:
            widths[round(cell.left)] += round(cell.width)
            sizes[round(cell.left)] = cell.size
    return [(left - 0.4 * sizes[left], sizes[left]) for left, _ in widths.most_common(_MOST_GUTTERS_TRIED)]


def _stretches_in_columns(lines: Sequence[Line], x: float, size: float) -> Iterator[list[Line]]:
    """Yield each stretch of lines that has a column on either side of `x`."""

    def is_clear(line: Line) -> bool:
        return not any(span.left < x and span.right > x - 0.35 * size for span in line.spans)

    for clear, group in groupby(lines, is_clear):
        if not clear or len(run := list(group)) < 3:
            continue
        # What stands above the right side may be out of order in the file, and would then make one band of all.
        start = next((place for place, line in enumerate(run) if line.right > x), 0)
        bands = [band for band in bands_of(run[start:]) if all(_sides(band, x))]
        if stretches := [band for band in bands if _are_columns(band, x, is_alone=len(bands) == 1)]:
            yield from (_with_overhangs(stretch, run, x, lines) for stretch in stretches)
        elif len(bands) > 2 and _is_wide(run) and (stretch := _prose_on_both_sides(run, x)):
            yield stretch


def _with_overhangs(band: list[Line], run: list[Line], x: float, lines: Sequence[Line]) -> list[Line]:
    """Add the lines by which the left column starts higher than the right, and the right ends lower than the left."""
    start = run.index(band[0])
    first, end = start, start + len(band)
    while end < len(run) and run[end].left >= x:
        end += 1
    while start and run[start - 1].right < x:
        start -= 1
    # The short last line of a paragraph that spans both columns stays with that paragraph.
    place = lines.index(run[start])
    if start < first and place and run[start].baseline - lines[place - 1].baseline < 1.7 * run[start].size:
        start += 1
    return run[start:end]


def _sides(lines: Sequence[Line], x: float) -> tuple[list[Span], list[Span]]:
    spans = spans_of(lines)
    return [span for span in spans if span.left < x], [span for span in spans if span.left >= x]


def _are_columns(band: Sequence[Line], x: float, *, is_alone: bool) -> bool:
    """Return whether a band is columns of text, and not a row of a table or a table that is written by columns."""
    if len(band) < 2:
        return False
    left, right = (lines_of(side) for side in _sides(band, x))
    fewer, more = sorted((left, right), key=len)
    if _is_wide(left) and _is_wide(right):
        return is_alone or len(fewer) >= 8 or len(more) >= 16
    baselines = {round(line.baseline) for line in more}
    is_level = sum(round(line.baseline) in baselines for line in fewer) >= 0.9 * len(fewer)
    if is_level:
        return len(fewer) >= 25 and all(median(line.length for line in side) > 8 for side in (left, right))
    return len(fewer) >= (4 if is_alone else 10)


def _is_wide(lines: Sequence[Line]) -> bool:
    return any(cell.width > _NARROWEST_PROSE * cell.size for line in lines for cell in line.cells)


def _prose_on_both_sides(run: Sequence[Line], x: float) -> list[Line]:
    """Return the lines that are in columns although the file goes straight across the page, as OCR does.

    Only the words can tell these from a table.
    """
    usual = median(below.baseline - above.baseline for above, below in pairwise(run))
    parts = split_at_spaces(run, max(1.6 * usual, 2 * run[0].size))

    def is_prose(part: list[Line], *, on_right_too: bool) -> bool:
        is_across = all(len(band) < 3 for band in bands_of(part))
        left, right = (bool(side) and _is_prose(lines_of(side)) for side in _sides(part, x))
        return is_across and left and (right or not on_right_too)

    if not (found := [place for place, part in enumerate(parts) if is_prose(part, on_right_too=True)]):
        return []
    # The left column of a last page may go on below the end of the right.
    last = max(place for place, part in enumerate(parts) if is_prose(part, on_right_too=False))
    return [line for part in parts[found[0] : last + 1] for line in part]


def _is_prose(lines: Sequence[Line]) -> bool:
    """Return whether most of the lines fill their column and break off in mid-sentence."""
    firsts = [line.cells[0] for line in lines]
    widest = max(line.width for line in firsts)
    wrapped = sum(
        above.width > max(0.75 * widest, _NARROWEST_PROSE * above.size)
        and not above.font.is_fixed
        and (signs.runs_on(above.text, below.text) or _is_full_of_chinese(above, widest))
        for above, below in pairwise(firsts)
    )
    return wrapped >= max(2, 0.4 * len(lines))


def _is_full_of_chinese(line: Line, widest: float) -> bool:
    is_open = bool(NO_SPACE.match(line.text[-1:])) and not signs.ends_sentence(line.text)
    return is_open and line.width > widest - 1.5 * line.size

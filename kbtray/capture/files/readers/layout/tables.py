"""This module finds the tables that have no rules, by the gaps that run down between their columns."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbtray.capture.files.readers.layout import listings, signs
from kbtray.capture.files.readers.layout.page import (
    WIDE_GAP,
    Line,
    Rows,
    Span,
    bands_of,
    cells_of,
    is_formula,
    lines_of,
    spans_of,
    split_at_spaces,
)

_TALLEST_ROW = 16  # lines
_FORMULA_NUMBER = re.compile(r"\([A-Z]?[\d.]+[a-z]?\)")
_Range = tuple[float, float]


class _Row:
    """A _Row is the lines that may be one row of a table, or part of one."""

    def __init__(self, lines: list[Line], margin: float) -> None:
        self.lines, self.size = lines, lines[0].size
        self.top, self.bottom = lines[0].baseline, lines[-1].baseline
        spans = spans_of(lines)
        self.cells = cells = cells_of(spans) if len(spans) > 1 and not lines[0].is_formula else lines
        self.is_in_contents = bool(signs.LEADER.search(lines[-1].text))
        is_item = len(cells) == 2 and signs.is_marker(cells[0].text)
        if len(cells) > 1 and (is_item or self.is_in_contents or _is_justified(cells, margin)):
            self.cells = [Line(spans)]
        self.gaps = [(one.right, other.left) for one, other in pairwise(self.cells)]


def with_tables(lines: Sequence[Line]) -> Iterator[tuple[list[Line], Rows | None]]:
    """Yield each table's lines with its cells, and each other line with None."""
    right, count = Counter(round(line.right) for line in lines).most_common(1)[0]
    margin = right if count > 2 else float("inf")
    rows = [_Row(part, margin) for band in bands_of(lines) for part in _parts(band)]
    start = 0
    while start < len(rows):
        found = _rows_from(rows, start) if rows[start].gaps else []
        if found and (cells := _cells(found)):
            yield [line for row in found for line in row.lines], cells
        else:
            found = found or [rows[start]]
            yield from (([line], line.table) for row in found for line in row.lines)
        start += len(found)


def _parts(band: list[Line]) -> list[list[Line]]:
    """Return a band whole if it can be one row, and otherwise line by line."""
    if len(band) == 1:
        return [band]
    if is_formula(band):
        return [[Line(spans_of(band), is_formula=True)]]
    # A browser writes some blocks last, which makes one band of all that stands below them.
    pieces = split_at_spaces(band, 2.2 * band[0].size)
    is_one_row = len(band) <= _TALLEST_ROW and not any(line.table for line in band)
    # A table that was written column by column is one band, in which every line has every cell.
    counts = {len(line.cells) for line in band}
    is_by_columns = len(band) > 2 and len(counts) == 1 and not signs.runs_on(band[0].text, band[1].text)
    is_one_row = is_one_row and not is_by_columns and len(cells_of(spans_of(band))) > 1
    if len(pieces) == 1:
        return [band] if is_one_row else [[line] for line in band]
    return [part for piece in pieces for smaller in bands_of(piece) for part in _parts(smaller)]


def _is_justified(cells: Sequence[Line], margin: float) -> bool:
    """Return whether these are words of unequal length that were spread evenly to reach a straight margin."""
    if abs(cells[-1].right - margin) > 1.5 or cells[0].is_bold:
        return False
    gaps = [other.left - one.right for one, other in pairwise(cells)]
    widths, size = [cell.width for cell in cells[1:]], cells[0].size
    is_even = len(gaps) > 1 and max(gaps) - min(gaps) < 0.08 * size and max(gaps) < 4 * size
    return is_even and max(widths) - min(widths) > 0.3 * size and not any(" " in cell.text for cell in cells)


def _rows_from(rows: Sequence[_Row], start: int) -> list[_Row]:
    """Return the rows, from this one on, that keep clear of the same gutters."""
    found = [rows[start]]
    gutters, widest_step = found[0].gaps, 0.0
    for place in range(start + 1, len(rows)):
        row = rows[place]
        step = row.top - found[-1].bottom
        reach = (
            max(3.6 * row.size, 1.3 * widest_step) if row.gaps else max(1.9 * row.size, 1.15 * widest_step)
        )
        if (
            step > reach
            or row.lines[0].table
            or row.is_in_contents
            or not 0.75 < row.size / found[-1].size < 1.3
        ):
            break
        if row.lines[0].is_bold and row.size > 1.1 * found[-1].size:
            break  # It is a heading.
        if row.gaps and len(found) > 2 and step > 2 * widest_step:
            break
        if listings.is_code(row.lines[0]) and not any(
            _line_up(row.cells[0], cell) for cell in found[-1].cells
        ):
            break
        narrowed = [_narrowed(gutter, row) for gutter in gutters]
        kept = sum(map(bool, narrowed))
        if kept < (len(gutters) / 2 if row.gaps else len(gutters)):
            break
        gutters = [new or old for new, old in zip(narrowed, gutters, strict=True)]
        gutters = row.gaps if len(row.gaps) > len(gutters) else gutters
        widest_step = max(widest_step, step)
        found.append(row)
    # Lone lines at the end belong to the table only as the rest of a cell.
    last = max(place for place, row in enumerate(found) if row.gaps)
    for above, row in pairwise(found[last:]):
        is_in_first_column = row.cells[0].left < gutters[0][0]
        is_close = row.top - above.bottom < 1.6 * row.size
        if not is_close or (is_in_first_column and not row.lines[0].text[:1].islower()):
            break
        last += 1
    return found[: last + 1]


def _narrowed(gutter: _Range, row: _Row) -> _Range | None:
    """Return what a row leaves of a gutter, if anything."""
    start, end = gutter
    if any(abs(span.left - end) < 0.03 * row.size for span in spans_of(row.lines)):
        # A column's longest text may come as close to the next column as one word does to another.
        before = [span.right for span in spans_of(row.lines) if span.left < end - 0.03 * row.size]
        if (start := max([start, *before])) < end:
            return start, end
    # A gap between cells goes first, since the room beside a short cell may belong to its column.
    for free in (row.gaps, [(float("-inf"), row.cells[0].left), (row.cells[-1].right, float("inf"))]):
        shared = [(max(gutter[0], left), min(end, right)) for left, right in free]
        left, right = max(shared, key=lambda each: each[1] - each[0], default=(0, 0))
        if right - left > min(WIDE_GAP * row.size, end - gutter[0]) / 2:
            return left, right
    return None


def _cells(rows: Sequence[_Row]) -> Rows | None:
    """Return the cells of these rows, or None if they are no table."""
    full = [row for row in rows if row.gaps]
    if len(full) < 2 or not _looks_like_table(full):
        return None
    columns = _columns(rows)
    table: list[list[list[Span]]] = []
    row_step = min(below.top - above.top for above, below in pairwise(full))
    awaits_rest = False
    for place, row in enumerate(rows):
        cells = _placed(row, columns)
        above, below = rows[place - 1], rows[min(place + 1, len(rows) - 1)]
        step = row.top - above.bottom
        if table and (awaits_rest or _goes_on(table[-1], cells, is_close=step < 0.9 * row_step)):
            table[-1] = [old + new for old, new in zip(table[-1], cells, strict=True)]
        else:
            table.append(cells)
        # A tall cell starts above its neighbours if they are centred beside it.
        is_nearer_next = 0 < below.top - row.bottom < (1.05 if awaits_rest else 0.9) * step
        awaits_rest = not row.gaps and is_nearer_next and not any(table[-1][1:])
    return [[lines_of(cell) for cell in row] for row in table] if len(columns) > 1 else None


def _looks_like_table(rows: Sequence[_Row]) -> bool:
    """Tell rows from numbered headings, formulas, and lines whose wide spaces meet by chance."""
    if all(len(row.cells) == 2 and _is_section_number(row.cells[0].text) for row in rows):
        return False
    if sum(bool(_FORMULA_NUMBER.fullmatch(row.cells[-1].text)) for row in rows) == len(rows):
        return False
    is_maths = any(span.font.is_for_formulas for row in rows for span in spans_of(row.lines))
    equations = sum(
        any("=" in span.text and not span.font.is_fixed for span in row.lines[0].spans) for row in rows
    )
    if is_maths and equations == len(rows):
        return False
    lined_up = sum(
        any(_line_up(one, other) for one in above.cells[1:] for other in below.cells[1:])
        for above, below in pairwise(rows)
    )
    is_roomy = all(max(right - left for left, right in row.gaps) > 1.5 * row.size for row in rows)
    return lined_up >= 2 or (is_roomy and (lined_up > 0 or len(rows[0].cells) == len(rows[1].cells) > 2))


def _is_section_number(text: str) -> bool:
    return " " not in text and text[-1].isascii() and signs.section_depth(f"{text} ") is not None


def _line_up(one: Line, other: Line) -> bool:
    left, right = one.left - other.left, one.right - other.right
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.25 * one.size


def _columns(rows: Sequence[_Row]) -> list[_Range]:
    """Return how far each column reaches. Narrow cells go first, so that one that spans two cannot join them."""
    columns: list[_Range] = []
    for cell in sorted((cell for row in rows for cell in row.cells), key=lambda cell: cell.width):
        met = [
            place for place, (left, right) in enumerate(columns) if cell.left < right and left < cell.right
        ]
        if not met:
            columns.insert(bisect_left(columns, (cell.left, cell.right)), (cell.left, cell.right))
        elif len(met) == 1:
            left, right = columns[met[0]]
            columns[met[0]] = (min(left, cell.left), max(right, cell.right))
    # Short values may stand wholly beside their heading, if the two are not aligned alike.
    filled = [[bool(cell) for cell in _placed(row, columns)] for row in rows]
    for place in reversed(range(1, len(columns))):
        pairs = [(row[place - 1], row[place]) for row in filled if row[place - 1] or row[place]]
        if len(pairs) > 1 and not all(pairs[0]) and set(pairs[1:]) == {pairs[0][::-1]}:
            columns[place - 1 : place + 1] = [(columns[place - 1][0], columns[place][1])]
            for row in filled:
                row[place - 1] |= row[place]
    return columns


def _placed(row: _Row, columns: Sequence[_Range]) -> list[list[Span]]:
    cells: list[list[Span]] = [[] for _ in columns]
    ends = [right for _, right in columns]
    for cell in row.cells:
        place = min(bisect_left(ends, cell.left), len(columns) - 1)
        for span in cell.spans:
            if place + 1 < len(columns) and cells[place] and span.left > ends[place]:
                start = columns[place + 1][0]
                # A heading is often centred, and so starts elsewhere than its column.
                place += abs(span.left - start) < 0.03 * span.size or (cell.is_bold and span.right > start)
            cells[place].append(span)
    return cells


def _goes_on(above: Sequence[list[Span]], cells: Sequence[list[Span]], *, is_close: bool) -> bool:
    """Return whether these cells are the next lines of the cells above them."""
    pairs = [(old, new) for old, new in zip(above, cells, strict=True) if new]
    if not all(old for old, _ in pairs) or (len(pairs) == len(cells) and not is_close):
        return False
    # Only a cell of several words can have been wrapped.
    lasts = [(lines_of(old)[-1], new[0]) for old, new in pairs]
    is_wrapped = all(last.width > 4 * last.size and not last.text[-1].isdigit() for last, _ in lasts)
    if len(pairs) == 1 and not cells[0]:
        return is_wrapped or is_close
    return is_wrapped and (is_close or all(signs.runs_on(last.text, new.text) for last, new in lasts))

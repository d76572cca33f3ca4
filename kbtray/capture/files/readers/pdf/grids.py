"""This module finds the tables of a PDF's page that have rules between their columns."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from kbtray.capture.files.readers.layout.page import Box, Rows, Span, bands_of, lines_of, spans_of
from kbtray.capture.files.readers.pdf.drawings import Drawings, around, clusters

_NEAR = 3.5  # Rules that are this near to each other meet, or are one.
_LEAST_FILLED = 0.35  # of the cells; a chart's grid is nearly empty


class Grid:
    """A Grid is rules that meet, and so may part the cells of a table."""

    def __init__(self, rules: Sequence[Box]) -> None:
        self.box = around(rules)
        self.down = [rule for rule in rules if rule.height]
        self._xs = _places([self.box.left, self.box.right, *(rule.left for rule in self.down)])
        self._ys = _places([self.box.top, self.box.bottom, *(rule.top for rule in rules if rule.width)])
        self._at_x: defaultdict[int, list[Box]] = defaultdict(list)
        for rule in self.down:
            self._at_x[bisect_right(self._xs, rule.left) - 1].append(rule)

    @property
    def has_cells(self) -> bool:
        return len(self._xs) > 2 and self.box.height > 4 * _NEAR and len(self._ys) > 1

    def rows(self, spans: Sequence[Span]) -> Rows | None:
        """Return the cells that these spans fill, or None if they make no table."""
        by_row: defaultdict[int, list[Span]] = defaultdict(list)
        for span in spans:
            by_row[bisect_right(self._ys, span.baseline - span.size / 3)].append(span)
        if len(by_row) == 1 and sum(span.font.is_fixed for span in spans) > len(spans) / 2:
            return None  # It is a listing, with a rule beside the numbers of its lines.
        rows = []
        for _, held in sorted(by_row.items()):
            # Some tables have a rule only under their heading, and not under each row.
            is_whole_body = len(by_row) <= 4 and len(held) > len(spans) / 2
            rows += self._rows_without_rules(held) if is_whole_body else [self._cells(held)]
        used = {place for row in rows for place, cell in enumerate(row) if cell}
        is_chart = len(used) < (len(self._xs) - 1) / 3 or len(by_row) < (len(self._ys) - 1) / 3
        cells = [[lines_of(cell) for cell in row] for row in rows]
        return cells if not is_chart and _is_table(cells, len(used)) else None

    def _rows_without_rules(self, spans: Sequence[Span]) -> list[list[list[Span]]]:
        rows: list[list[list[Span]]] = []
        for band in bands_of(lines_of(spans)):
            cells = self._cells(spans_of(band))
            if rows and not (cells[0] and any(cells[1:])):
                cells = [old + new for old, new in zip(rows.pop(), cells, strict=True)]
            rows.append(cells)
        return rows

    def _cells(self, spans: Iterable[Span]) -> list[list[Span]]:
        cells: list[list[Span]] = [[] for _ in self._xs[1:]]
        for span in spans:
            place = min(max(bisect_right(self._xs, span.middle) - 1, 0), len(cells) - 1)
            y = span.baseline - span.size / 3
            # A cell that spans several columns counts as the first of them.
            while place and not any(rule.top - _NEAR < y < rule.bottom + _NEAR for rule in self._at_x[place]):
                place -= 1
            cells[place].append(span)
        return cells


def _is_table(rows: Rows, columns: int) -> bool:
    if len(rows) == 1:  # A page's end may have cut one row off its table.
        return all(0 < len(cell) < 5 for cell in rows[0])
    filled = [sum(map(bool, row)) for row in rows]
    return sum(count > 1 for count in filled) > 1 and sum(filled) > _LEAST_FILLED * len(rows) * columns


def grids_of(drawings: Drawings, area: Box) -> list[Grid]:
    """Return the page's grids, the smallest first."""
    # The edges of a coloured page or of a frame around it belong to no table.
    down = [rule for rule in drawings.down if rule.height < 0.93 * area.height]
    if not down or not drawings.across:
        return []
    rules = [*drawings.across, *down]
    grids = (Grid([rules[place] for place in group]) for group in clusters(rules, _NEAR) if len(group) > 2)
    return sorted(
        (grid for grid in grids if grid.has_cells), key=lambda grid: grid.box.width * grid.box.height
    )


def with_tables(spans: list[Span], grids: Sequence[Grid]) -> tuple[list[Span], list[Box]]:
    """Return the spans with one in place of those of each table, and where the tables are."""
    boxes = []
    for grid in grids:
        box, inside = grid.box, [span for span in spans if grid.box.holds(span)]
        if inside and not any(span.table for span in inside) and (rows := grid.rows(inside)):
            first, taken = inside[0], set(inside)
            stand_in = Span("|", box.left, box.right, first.baseline, first.size, first.order, table=rows)
            spans = [*(span for span in spans if span not in taken), stand_in]
            boxes.append(box)
    return spans, boxes


def _places(values: Iterable[float]) -> list[float]:
    ordered = sorted(values)
    return [ordered[0], *(value for before, value in pairwise(ordered) if value - before > _NEAR)]

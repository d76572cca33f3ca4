"""This module collects the cells of a table, whether it is written in Markdown or in HTML, and sizes its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from kbtray.ui.reader.document import INSET, Cell, width_in_ems
from kbtray.ui.reader.styled_text import StyledText, attribute

_MOST_SPAN = 100
_MEASURED_ROWS = 200
_WORD = re.compile(r"[!-~]+")
_INSET_EMS = 5
_LONGEST_WORD_EMS = 9  # A longer word is broken rather than allowed to widen its column.
_NARROWEST_WRAPPED_EMS = 5
_WIDEST_EMS = 36


@dataclass
class Row:
    """A Row is the text of a table's row, in which tabs separate the cells."""

    line: int
    content: StyledText
    is_header: bool = False
    cells: list[Cell] = field(default_factory=list)


class Table:
    """A Table gathers rows until the last, because the width of a column depends on all of them."""

    def __init__(self, highlight: int | None) -> None:
        self.rows: list[Row] = []
        self._highlight = highlight
        self._open_cell: tuple[int, int, int, str] | None = None  # its start, column, width and alignment
        self._column = 0
        self._taken_until: dict[int, int] = {}  # the last row that a tall cell takes, by column

    @property
    def column_count(self) -> int:
        return max((row.cells[-1].column + row.cells[-1].width for row in self.rows if row.cells), default=0)

    def open_row(self, line: int) -> None:
        self.close_cell()
        self.rows.append(Row(line, StyledText(self._highlight)))
        self._column = 0

    def open_cell(self, *, is_header: bool, alignment: str = "", width: int = 1, height: int = 1) -> None:
        self.close_cell()
        row = self.rows[-1]
        row.is_header = is_header and (row.is_header or not row.cells)
        if row.cells:
            row.content.add("\t")
        while self._taken_until.get(self._column, 0) >= len(self.rows):
            self._column += 1
        self._open_cell = row.content.length, self._column, width, alignment
        for _ in range(width):
            self._taken_until[self._column] = len(self.rows) + height - 1
            self._column += 1

    def close_cell(self) -> None:
        if self._open_cell:
            start, *place = self._open_cell
            self.rows[-1].cells.append(Cell(start, self.rows[-1].content.length, *place))  # type: ignore[arg-type]
            self._open_cell = None

    def add_html_piece(self, piece: str | re.Match[str], line: int) -> None:
        name = "" if isinstance(piece, str) else piece["name"].lower()
        if isinstance(piece, str) or name not in ("tr", "td", "th", "caption"):
            if self._open_cell:
                self.rows[-1].content.add_html_piece(piece)
            elif isinstance(piece, str) and piece.strip():
                # Text that stands in no cell is shown all the same.
                self.open_row(line)
                self.open_cell(is_header=False)
                self.rows[-1].content.add_html_piece(piece)
        elif piece["closes"]:
            self.close_cell()
        else:
            if name in ("tr", "caption") or not self.rows:
                self.open_row(line)
            if name != "tr":
                width, height = (_span_count(attribute(piece, each)) for each in ("colspan", "rowspan"))
                self.open_cell(is_header=name == "th", width=width, height=height)

    def columns(self) -> Sequence[tuple[float, float]]:
        """Return the least and the natural width of each column in ems, as estimated from a sample of the rows."""
        columns = [(1.0, 1.0)] * self.column_count
        for row in self.rows[:: 1 + len(self.rows) // _MEASURED_ROWS]:
            row_text = row.content.text
            for cell in row.cells:
                text = row_text[cell.start : cell.end]
                natural = min(_WIDEST_EMS, max(map(_estimated_ems, text.split("\n"))))
                word = min(_LONGEST_WORD_EMS, max(map(_estimated_ems, _WORD.findall(text)), default=0))
                least = max(word, min(natural, _NARROWEST_WRAPPED_EMS))
                for at in range(cell.column, cell.column + cell.width):
                    columns[at] = (
                        max(columns[at][0], least / cell.width),
                        max(columns[at][1], natural / cell.width),
                    )
        return columns


def _estimated_ems(text: str) -> float:
    """Return a generous width, since bold letters, capitals and code are wider than the average letter."""
    return (
        width_in_ems(text) + 0.1 * len(text.encode("ascii", "ignore")) + _INSET_EMS * text.count(INSET) + 0.3
    )


def _span_count(value: str) -> int:
    return min(max(int(value), 1), _MOST_SPAN) if re.fullmatch("[0-9]{1,6}", value) else 1

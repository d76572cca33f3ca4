"""This module splits CSV and TSV text into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_FILE

SUFFIXES = (".csv", ".tsv")
_SEPARATORS = "\t;,|"  # Of two that fit equally well, the earlier is chosen.
_NAMED_SEPARATOR = re.compile(rf'(?i)"?sep=([{_SEPARATORS}])"?\n')
_DECIMAL_NUMBER = re.compile(r"(?<![\d,.])\d[\d.]*,\d+(?![\d,])")
_SAMPLE_LENGTH = 50_000


@dataclass(frozen=True)
class DelimitedRow:
    """A DelimitedRow holds one row's cells, and where it was in the text."""

    line: int  # where the row starts, counting from 1
    cells: list[str]
    broken_text: str = ""  # the whole line, if its quotation marks do not pair up


@dataclass(frozen=True)
class DelimitedTable:
    """A DelimitedTable is a CSV or TSV text that has been split into rows, less the empty ones, with its
    separator.
    """

    separator: str
    rows: list[DelimitedRow]

    def checked_rows(self) -> list[DelimitedRow]:
        """Return the rows, or refuse them if a stray quotation mark leaves a row's columns in doubt."""
        width = max((len(row.cells) for row in self.rows if not row.broken_text), default=0)
        return [
            self._fitted(row, width) if row.broken_text and 0 < width < len(row.cells) else row
            for row in self.rows
        ]

    def _fitted(self, row: DelimitedRow, width: int) -> DelimitedRow:
        """Close the open quotation mark at the end of the line, which must then fill every column."""
        cells = next(csv.reader([row.broken_text], delimiter=self.separator, skipinitialspace=True))
        if len(cells) != width:
            raise KbtrayError(
                tr(
                    'Line {line} has a quotation mark (") without its pair, so its columns are unclear. '
                    "Close it or remove it.",
                    line=row.line,
                )
            )
        return DelimitedRow(row.line, cells)


def split_table(text: str) -> DelimitedTable:
    """Split text into rows. Spreadsheets choose the separator by country, and may name it on a first line."""
    csv.field_size_limit(LARGEST_FILE)
    if named := _NAMED_SEPARATOR.match(text):
        separator, text = named[1], text[named.end() - 1 :]  # The line break stays, for the line numbers.
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:_SAMPLE_LENGTH], candidate))
    return DelimitedTable(separator, [row for row in _rows(text, separator) if "".join(row.cells).strip()])


def _fit(sample: str, separator: str) -> tuple[float, int]:
    """Score a separator by the share of rows that it makes equally wide, then by its uses outside numbers.

    csv.Sniffer is misled by titles and quoted line breaks.
    """
    widths = Counter(len(row.cells) for row in _rows(sample, separator) if row.cells)
    share = max((count / widths.total() for width, count in widths.items() if width > 1), default=0)
    return share, _DECIMAL_NUMBER.sub("", sample).count(separator)


def _rows(text: str, separator: str) -> Iterator[DelimitedRow]:
    """Yield each row. One that is not valid CSV ends with its line, so that it swallows no others."""
    lines = io.StringIO(text).readlines()
    start = 0
    while start < len(lines):
        rest = (lines[number] for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield DelimitedRow(start + 1, next(reader))
            start += reader.line_num
        except csv.Error:
            line = lines[start].rstrip("\n")
            yield DelimitedRow(start + 1, _split_loosely(line, separator), line)
            start += 1


def _split_loosely(line: str, separator: str) -> list[str]:
    """Split one line, taking as text each quotation mark that does not enclose a whole cell."""
    mark = re.escape(separator)
    cells = re.findall(rf'(?: *"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', line + separator)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]

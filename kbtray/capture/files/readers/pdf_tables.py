"""This module finds the tables in a PDF by the rules that are drawn around their cells."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pypdfium2 import raw

from kbtray.capture.files.readers.layout import PageLine, joined
from kbtray.capture.files.readers.reading import as_table
from kbtray.core.loading import import_lock

# pdfplumber is some fifty times slower than PDFium, so it sees only pages with about a table's worth of strokes.
_POINTS_OF_A_TABLE = range(12, 20_000)
_LEAST_FILLED = 0.4  # of the cells; a chart's grid is nearly empty


class TableFinder:
    """A TableFinder looks for the tables of one PDF, and opens it with pdfplumber only if a page may have one."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def with_tables(self, page: Any, number: int, lines: list[PageLine]) -> list[PageLine]:
        """Return the page's lines, with one line in place of those of each table."""
        paths = page.get_objects([raw.FPDF_PAGEOBJ_PATH])
        if lines and sum(map(raw.FPDFPath_CountSegments, paths)) in _POINTS_OF_A_TABLE:
            # pdfplumber refuses some files that PDFium reads, and the text is whole without it.
            with suppress(Exception):
                plumbed = self._pages[number]
                for table in plumbed.find_tables():
                    lines = _with_table(lines, table, plumbed.height)
                plumbed.close()
        return lines

    @cached_property
    def _pages(self) -> Any:
        with import_lock:
            import pdfplumber  # noqa: PLC0415
        return pdfplumber.open(self._path).pages


def _with_table(lines: list[PageLine], table: Any, page_height: float) -> list[PageLine]:
    left, top, right, bottom = table.bbox
    inside = [
        line
        for line in lines
        if left < (line.left + line.right) / 2 < right and top < line.top + page_height < bottom
    ]
    rows = [[joined((cell or "").splitlines()) for cell in row] for row in table.extract()]
    filled = [cell for row in rows for cell in row if cell]
    rows_with_columns = sum(sum(map(bool, row)) > 1 for row in rows)
    is_grid = rows_with_columns > 1 and len(filled) > _LEAST_FILLED * len(table.cells)
    # Two libraries have read the text, and where they differ some of it would be lost.
    if not is_grid or not inside or _letters(filled) != _letters([joined(line.text for line in inside)]):
        return lines
    stand_in, replaced = replace(inside[0], text="", height=0, markdown=as_table(rows)), set(inside[1:])
    return [stand_in if line is inside[0] else line for line in lines if line not in replaced]


def _letters(texts: Iterable[str]) -> Counter[str]:
    return Counter(character for text in texts for character in text if character.isalnum())

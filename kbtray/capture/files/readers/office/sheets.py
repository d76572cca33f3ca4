"""This module reads a spreadsheet, with a table for each sheet. calamine gives the values."""

import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from kbtray.capture.files.readers.office.number_formats import formatted
from kbtray.capture.files.readers.office.sheet_details import (
    CellDetail,
    Details,
    XlsDetails,
    details_of_package,
)
from kbtray.capture.files.readers.packages import open_package, refuse_encrypted
from kbtray.capture.files.readers.reading import (
    FileText,
    as_cell,
    check_text_length,
    left_out,
    password_error,
    table_of,
)
from kbtray.core.i18n import tr
from kbtray.core.limits import LimitError
from kbtray.text.markdown import escape, link

_Links = dict[tuple[int, int], str]  # by row and column
_NO_DETAIL = CellDetail()


def read(path: Path) -> FileText:
    with ExitStack() as opened:
        refuse_encrypted(path)
        package = opened.enter_context(open_package(path)) if zipfile.is_zipfile(path) else None
        try:
            book = CalamineWorkbook.from_filelike(opened.enter_context(path.open("rb")))
        except PasswordError as error:
            raise password_error() from error
        details = details_of_package(package) if package else XlsDetails(path)
        sections, length = [], 0
        for name in book.sheet_names:
            sheet, links = _sheet(book, name, with_links=details.has_links)
            rows = []
            for row in _rows(sheet, links or {}, name, details):
                rows.append(row)
                check_text_length(length := length + sum(map(len, row.values())))
            lost = left_out(tr("the links of this sheet")) if links is None else ""
            if content := "\n\n".join(filter(None, [table_of(_filled(rows)), lost, details.extras(name)])):
                sections.append(f"## {escape(name)}\n\n{content}")
        return FileText("\n\n".join(sections))


def _sheet(book: Any, name: str, *, with_links: bool) -> tuple[Any, _Links | None]:
    """Return a sheet and its links, which are None if they cannot be read."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=with_links)
    except CalamineError as error:
        if "limit exceeded" in str(error):  # WORKAROUND: calamine has no class for this error.
            raise LimitError(
                tr("The sheet {name} spans too many cells. Delete any that lie far from the rest.", name=name)
            ) from error
        if not with_links:
            raise
        # WORKAROUND: calamine refuses a sheet with a link on a whole column.
        return _sheet(book, name, with_links=False)[0], None
    hyperlinks = sheet.hyperlinks if with_links else []
    return sheet, {each.range[0]: _address(each) for each in hyperlinks if each.target}


def _rows(sheet: Any, links: _Links, name: str, details: Details) -> Iterator[dict[int, str]]:
    """Yield the cells of each row that has any, as Markdown by their columns."""
    # calamine starts at the first row, but at the first column that is in use.
    first_column = sheet.start[1] if sheet.start else 0
    for y, (values, known) in enumerate(
        zip_longest(sheet.iter_rows(preserve_errors=True), details.rows(name))
    ):
        known = known or {}
        found = {x: "" for x, detail in known.items() if detail.text}
        found |= {x: value for x, value in enumerate(values or (), first_column) if value != ""}
        cells = {}
        for x, value in found.items():
            detail = known.get(x, _NO_DETAIL)
            text = detail.text or formatted(value, detail.code, details.date1904)
            address = links.get((y, x), detail.link)
            is_linked = address.startswith(("http://", "https://", "mailto:")) and address != text
            cells[x] = link(text, address.replace("|", "%7C")) if is_linked else as_cell(text)
        if cells:
            yield cells


def _filled(rows: list[dict[int, str]]) -> Iterator[list[str]]:
    columns = sorted(set().union(*rows))
    return ([row.get(x, "") for x in columns[: bisect_right(columns, max(row))]] for row in rows)


def _address(hyperlink: Any) -> str:
    return f"{hyperlink.target}#{hyperlink.location}" if hyperlink.location else str(hyperlink.target)

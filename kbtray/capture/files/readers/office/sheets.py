"""This module reads a spreadsheet, with a table for each sheet. calamine gives the values."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError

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
    password_error,
    table_of,
)
from kbtray.core.i18n import tr
from kbtray.core.limits import LimitError
from kbtray.text.markdown import escape, link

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
            rows = []
            for row in filter(any, _rows(_sheet(book, name, details), name, details)):
                rows.append(row)
                check_text_length(length := length + sum(map(len, row)))
            if content := "\n\n".join(filter(None, [table_of(rows), details.extras(name)])):
                sections.append(f"## {escape(name)}\n\n{content}")
        return FileText("\n\n".join(sections))


def _sheet(book: Any, name: str, details: Details) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=details.has_links)
    except Exception as error:
        if "limit exceeded" not in str(error):  # WORKAROUND: calamine has no class for this error.
            raise
        raise LimitError(
            tr("The sheet {name} spans too many cells. Delete any that lie far from the rest.", name=name)
        ) from error


def _rows(sheet: Any, name: str, details: Details) -> Iterator[list[str]]:
    """Yield each row's cells as Markdown."""
    links = {each.range[0]: each for each in sheet.hyperlinks if each.target} if details.has_links else {}
    # calamine starts at the first row, but at the first column that is in use.
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    rows = zip_longest(sheet.iter_rows(preserve_errors=True), details.rows(name))
    for y, (values, known) in enumerate(rows):
        known, values = known or {}, [*margin, *(values or ())]
        values += [""] * (max(known, default=0) + 1 - len(values))
        cells = [""] * len(values)
        for x, value in enumerate(values):
            if value != "" or x in known:
                detail = known.get(x, _NO_DETAIL)
                text = detail.text or formatted(value, detail.code, details.date1904)
                address = _address(links[y, x]) if (y, x) in links else detail.link
                is_linked = (
                    text and address.startswith(("http://", "https://", "mailto:")) and address != text
                )
                cells[x] = link(text, address.replace("|", "%7C")) if is_linked else as_cell(text)
        yield cells


def _address(hyperlink: Any) -> str:
    return f"{hyperlink.target}#{hyperlink.location}" if hyperlink.location else str(hyperlink.target)

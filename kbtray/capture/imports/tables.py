"""This module reads exports that are tables: Pocket's, Instapaper's, Raindrop's, and people's own spreadsheets."""

import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from kbtray.capture.files.readers.delimited import DelimitedRow, DelimitedTable
from kbtray.capture.imports.entries import (
    Entry,
    ExportFile,
    Skipped,
    entry,
    is_day_first,
    keep_privacy,
    time_of,
    web_address,
)
from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.links.link_finding import find_links

Columns = Mapping[str, Sequence[str]]
# These are the names that each column may have. If a table has several of them, the last one here is used.
_COLUMNS = {
    "url": ("网址", "链接", "url", "link", "href"),
    "title": ("标题", "名称", "name", "title"),
    "tags": ("标签", "tags"),
    "folder": ("文件夹", "folder"),
    "remark": ("备注", "comment", "notes", "note", "selection"),
    "highlights": ("highlights",),
    "time": ("日期", "时间", "date", "timeadded", "timestamp", "created"),
}
_NOT_FOLDERS = ("unread", "archive", "unsorted")


def recognises(file: ExportFile) -> bool:
    header = None if file.is_json else find_header(file.table)
    return header is not None and len(header.cells) > 1


def read(file: ExportFile) -> Iterator[Entry]:
    header = find_header(file.table)
    assert header
    return keep_privacy(file, _read_rows(file.table, header))


def find_header(table: DelimitedTable) -> DelimitedRow | None:
    """Return the row that names a column of addresses, if there is one above the first address."""
    for row in table.rows:
        if any(is_web_address(cell.strip()) for cell in row.cells):
            return None
        if "url" in column_numbers(row, _COLUMNS):
            return row
    return None


def _read_rows(table: DelimitedTable, header: DelimitedRow) -> Iterator[Entry]:
    columns = column_numbers(header, _COLUMNS)
    rows = []
    for row in table.checked_rows():
        if row.line > header.line and row.cells != header.cells:
            rows.append(row)
        elif any(find_links(cell) or web_address(cell) for cell in row.cells):
            yield Skipped(tr("It stands above the names of the columns."), " ".join(row.cells), row.line)
    records = records_of(rows, header, _COLUMNS)
    day_first = is_day_first(record["time"] for record in records)
    for row, record in zip(rows, records, strict=True):
        folder = record["folder"]
        # A comma that was typed without quotation marks pushes some words past the last column.
        overflow = table.separator.join(filter(str.strip, row.cells[len(header.cells) :])).strip()
        yield entry(
            record["url"],
            line=row.line,
            title=record["title"],
            tags=_split_tags(record["tags"]),
            folders=[] if folder.lower() in _NOT_FOLDERS else folder.split("/"),
            remark="\n".join(filter(None, [record["remark"], record["highlights"], overflow])),
            saved_at=time_of(record["time"], day_first=day_first),
        )
        yield from _rows_within(row, table.separator, columns["url"])


def records_of(rows: list[DelimitedRow], header: DelimitedRow, known: Columns) -> list[dict[str, str]]:
    """Return each row's cells by their keys. A cell that is missing is empty."""
    columns = column_numbers(header, known)
    return [
        dict.fromkeys(known, "")
        | {key: row.cells[column].strip() for key, column in columns.items() if column < len(row.cells)}
        for row in rows
    ]


def column_numbers(header: DelimitedRow, known: Columns) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in header.cells]
    return {key: names.index(word) for key, words in known.items() for word in words if word in names}


def _rows_within(row: DelimitedRow, separator: str, url_column: int) -> Iterator[Skipped]:
    """Report the rows between two stray quotation marks, which CSV takes for one long cell."""
    for offset, line in enumerate(separator.join(row.cells).split("\n")):
        cells = [cell.strip() for cell in line.split(separator)]
        # A remark may have a link on a line of its own, so only a line with several cells counts as a row.
        address = cells[url_column] if len(cells) > max(url_column, 1) else ""
        if " " not in address and web_address(address) and address not in map(str.strip, row.cells):
            cause = tr("It is inside quotation marks that open on line {line}.", line=row.line)
            yield Skipped(cause, address, row.line + offset)


def _split_tags(cell: str) -> list[str]:
    try:
        return msgspec.json.decode(cell, type=list[str])  # Instapaper writes a JSON array.
    except msgspec.DecodeError:
        return re.split("[|,]", cell)

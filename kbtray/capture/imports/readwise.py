"""This module reads Readwise's CSV export, which has a row for each highlight.

It has no addresses, so an article's highlights get a note like a book's.
"""

import re
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from kbtray.capture.books.book import LOCATION, PAGE, Mark, Place
from kbtray.capture.files.readers.delimited import DelimitedRow
from kbtray.capture.imports.books import Shelf
from kbtray.capture.imports.entries import Entry, ExportFile, Skipped, is_day_first, time_of
from kbtray.capture.imports.tables import column_numbers, records_of
from kbtray.core.i18n import tr
from kbtray.text.folding import one_line

_COLUMNS = {
    "text": ("highlight",),
    "title": ("booktitle",),
    "author": ("bookauthor",),
    "note": ("note",),
    "tags": ("tags",),
    "unit": ("locationtype",),
    "location": ("location",),
    "time": ("highlightedat",),
    "book_tags": ("documenttags",),
}
_UNITS = {"location": LOCATION, "page": PAGE}  # The others only put the highlights in order.
_HEADING_NOTE = re.compile(r"(?i)\.h[1-6]")
_COMMAND_TAG = re.compile(r"(?i)h[1-6]|c[1-9]")
_NUMBER = re.compile(r"(\d{1,3}(?:[ ,.'\xa0\u202f]\d{3}){1,3}(?!\d)|\d{1,12})(?:[.,]\d+)?")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE]\+?0?\d")
_MOST_ROWS_ABOVE = 20


def recognises(file: ExportFile) -> bool:
    return not file.is_json and _header_of(file) is not None


def read(file: ExportFile) -> Iterator[Entry]:
    header, shelf = _header_of(file), Shelf()
    assert header
    rows = [row for row in file.table.checked_rows() if row.line > header.line and row.cells != header.cells]
    records = records_of(rows, header, _COLUMNS)
    day_first = is_day_first(record["time"] for record in records)
    for row, record in zip(rows, records, strict=True):
        if "".join(row.cells[len(header.cells) :]).strip():
            yield Skipped(tr("It has more cells than there are columns."), record["text"], row.line)
        elif not (record["text"] or record["note"]):
            yield Skipped(tr("It has no highlight and no note."), record["title"], row.line)
        elif not record["title"]:
            yield Skipped(tr("It names no book."), record["text"] or record["note"], row.line)
        else:
            tags = map(str.strip, f"{record['book_tags']},{record['tags']}".split(","))
            wanted = [tag for tag in tags if not _COMMAND_TAG.fullmatch(tag)]
            shelf.marks_of(record["title"], record["author"], wanted).append(_mark(record, day_first))
    for book in shelf.books():
        yield replace(book, marks=_under_chapters(book.marks))


def _header_of(file: ExportFile) -> DelimitedRow | None:
    rows = file.table.rows[:_MOST_ROWS_ABOVE]
    return next((row for row in rows if {"text", "title"} <= column_numbers(row, _COLUMNS).keys()), None)


def _mark(record: dict[str, str], day_first: bool) -> Mark:
    number = _number_in(record["location"])
    unit = _UNITS.get(record["unit"].lower())
    time = time_of(record["time"], day_first=day_first)
    place = Place(unit, number, number) if unit and number is not None else None
    order = (sys.maxsize if number is None else number,)
    return Mark(record["text"], record["note"], place, time.date() if time else None, order=order)


def _number_in(cell: str) -> int | None:
    """Return a whole number, however a spreadsheet has rewritten it."""
    if _EXPONENT.fullmatch(cell):
        return round(float(cell.replace(",", ".")))
    return int(re.sub(r"\D", "", written[1])) if (written := _NUMBER.fullmatch(cell)) else None


def _under_chapters(marks: list[Mark]) -> list[Mark]:
    """Make a chapter of each highlight whose note is `.h1` or the like. One with nothing under it stays a highlight."""
    placed: list[Mark] = []
    chapter = ""
    headings: list[Mark] = []  # those that no highlight has followed yet
    for mark in sorted(marks, key=lambda mark: (mark.order, not _is_heading(mark))):
        if _is_heading(mark):
            headings.append(mark)
            continue
        if headings:
            chapter, headings = " › ".join(one_line(each.text) for each in headings), []
        placed.append(replace(mark, chapter=chapter))
    return [*placed, *(replace(each, thought="", chapter=chapter) for each in headings)]


def _is_heading(mark: Mark) -> bool:
    return bool(mark.text and _HEADING_NOTE.fullmatch(mark.thought))

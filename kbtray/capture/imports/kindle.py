"""This module reads a Kindle's `My Clippings.txt`.

An entry has a title line, a line of details and a text, and ends with a row of equals signs. The details are in the
language that the Kindle had on that day. An entry in a language that is not known here counts as a highlight.
"""

import functools
import itertools
import re
import sys
from collections.abc import Iterator
from datetime import date

from kbtray.capture.books.book import LOCATION, PAGE, Mark, Place
from kbtray.capture.imports.books import Shelf
from kbtray.capture.imports.entries import Entry, ExportFile, Skipped, time_of
from kbtray.core.i18n import tr

_RULE = r"^[ \t]*={8,}[ \t]*$"
_DETAILS = r"^[ \t]*- ?(?P<details>[^\n]{1,500})$"
_ENTRY_END = re.compile(_RULE, re.MULTILINE)
_ENTRY = re.compile(rf"(?:(?P<title>[^\n]*)\n\s*)?{_DETAILS}(?P<text>(?s:.*))", re.MULTILINE)
_NUMBERS = r"(\d[\d,]{0,11})(?:[-–]#?(\d[\d,]{0,11}))?"
_LOCATION = re.compile(rf"(?i)(?:位置|\bloc|\bpos|\bemplacement)\D{{0,12}}{_NUMBERS}")
_PAGE = re.compile(r"(?i)\bpage\b|[页頁]")
_NOTE = re.compile(r"(?i)笔记|筆記|註記|備註|メモ|\bnot(?:e|a|iz|itie)\b")
_BOOKMARK = re.compile(r"(?i)书签|書籤|\bbookmark\b")
_CLIPPING_LIMIT = re.compile(r"(?i)<[^<>]*(?:clipping limit|剪[贴貼][^<>]{0,4}限)[^<>]*>")
_AUTHOR = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)\s*$")
_DAY = re.compile(r"\d{4}年 ?\d\d?月 ?\d\d?日|(?:\d\d? [A-Z][a-z]+|[A-Z][a-z]+ \d\d?,) \d{2}(?:\d\d)?\b")
_DATED = re.compile(r"[|｜][^|｜/]*\d[:年][^|｜/]*$")
_ENOUGH_ENTRIES = 20


def recognises(file: ExportFile) -> bool:
    """Accept a text in which a row of equals signs closes an entry with a date. A list of links has no such entry."""
    entries = itertools.islice(_entries(file.text), _ENOUGH_ENTRIES) if _ENTRY_END.search(file.text) else ()
    return any(_DATED.search(details) for _, _, details, _ in entries)


def read(file: ExportFile) -> Iterator[Entry]:
    shelf, last_details = Shelf(), ""
    for line, title, details, text in _entries(file.text):
        about, _, when = (
            details.replace("｜", "|").rpartition("|") if _DATED.search(details) else (details, "", "")
        )
        if not details:
            yield Skipped(tr("It has no line that gives its place and date."), text, line)
            continue
        if _BOOKMARK.search(about):
            continue
        if not text or _CLIPPING_LIMIT.fullmatch(text):
            cause = tr("Kindle left out its text, as it does for a picture or past a publisher's limit.")
            yield Skipped(cause, title, line)
            continue
        place, is_note = _place_in(about), bool(_NOTE.search(about))
        words = ("", text) if is_note else (text, "")
        mark = Mark(*words, place, _day_in(when), order=(place.start if place else sys.maxsize,))
        marks = shelf.marks_of(*_title_and_author(title))
        # Some Kindles write a note just ahead of the highlight that was made with it.
        is_late = not is_note and marks and marks[-1].thought and when and last_details.endswith(when)
        marks.insert(len(marks) - bool(is_late), mark)
        last_details = details
    yield from shelf.books(is_history=True)


def _entries(text: str) -> Iterator[tuple[int, str, str, str]]:
    """Yield each entry's line, title, details and text. Of a damaged entry, all is text.

    A byte order mark may come before any entry.
    """
    line = 1
    for piece in _ENTRY_END.split(text.replace("\ufeff", "")):
        first_line = line + piece.count("\n", 0, len(piece) - len(piece.lstrip()))
        if entry := _ENTRY.match(piece.lstrip()):
            yield first_line, entry["title"] or "", entry["details"].strip(), entry["text"].strip()
        elif piece.strip():
            yield first_line, "", "", piece.strip()
        line += piece.count("\n")


@functools.lru_cache(maxsize=64)
def _title_and_author(line: str) -> tuple[str, str]:
    author = _AUTHOR.search(line[-500:])
    title = line[: len(line) - len(author[0])] if author else ""
    return (title, author[1]) if author and title.strip() else (line, "")


def _place_in(details: str) -> Place | None:
    """Return the location, or else the page. Old Kindles shorten 1234-1236 to 1234-36."""
    location = _LOCATION.search(details)
    if not (found := [location.groups("")] if location else re.findall(_NUMBERS, details)):
        return None
    start, end = (number.replace(",", "") for number in found[-1])
    end = start[: max(len(start) - len(end), 0)] + end
    unit = PAGE if not location and _PAGE.search(details) else LOCATION
    return Place(unit, int(start), max(int(start), int(end)))


def _day_in(details: str) -> date | None:
    return _day_of(written[0]) if (written := _DAY.search(details)) else None


@functools.lru_cache(maxsize=64)  # Reading a date is slow, and a day's entries stand together.
def _day_of(written: str) -> date | None:
    return time.date() if (time := time_of(written)) else None

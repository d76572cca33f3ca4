"""This module holds what all import formats share: the file that they read, and the entries that they make of it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, TypeVar

import msgspec
from dateutil import parser as dates
from msgspec.structs import replace

from kbtray.capture.books.book import Book
from kbtray.capture.captures import Capture
from kbtray.capture.files.readers.delimited import DelimitedTable, split_table
from kbtray.capture.files.readers.plain import text_of
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.links.link_finding import LONGEST_LINK
from kbtray.text.folding import one_line, printable
from kbtray.text.highlights import Highlight
from kbtray.vault import origins
from kbtray.vault.fields import merge_tags
from kbtray.vault.loose_front_matter import says_private

_Shape = TypeVar("_Shape")
# A bracket alone does not make JSON, since a list of links may start with [A title](https://example.com).
_JSON_START = re.compile(r"\s*(?:\{|\[\s*(?:\{|\]?\s*$))")
_YEAR_3000 = 32_503_680_000
_DAY_OR_MONTH = re.compile(r"\s*(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
# Spreadsheets count days from here. The counts that are taken for dates run from 1971 to 2099.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(25_934, 73_051)
_SHORT_ADDRESS = re.compile(
    r"(?:(?:[^\W_][\w-]*\.)+(?P<ending>[a-z]{2,24}|[A-Z]{2,24})|localhost|\d{1,3}(?:\.\d{1,3}){3})"
    r"(?P<port>:\d{1,5})?(?:[/?#].*)?"
)
# A name that ends in one of these is a file's, and not a site's.
_FILE_ENDING = re.compile(
    r"(?i)aspx?|csv|docx?|exe|gif|html?|jpe?g|js|json|jsp|md|pdf|php|png|pptx?|txt|xlsx?|zip"
)
_LONGEST_NAME = 80


@dataclass
class ExportFile:
    """An ExportFile is a file that is being imported.

    It is offered to each format in turn, and decodes and parses itself once for all of them.
    """

    data: bytes
    name: str
    # Within an archive, this returns the file at a path from this one's folder, or nothing if there is none.
    read_beside: Callable[[str], bytes] | None = None

    def text_beside(self, name: str) -> str:
        return text_of(self.read_beside(name)) if self.read_beside else ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        return text_of(self.data)

    @cached_property
    def table(self) -> DelimitedTable:
        return split_table(self.text)

    @property
    def is_json(self) -> bool:
        return self.suffix == ".json" or bool(_JSON_START.match(self.text))

    @cached_property
    def json(self) -> Any:
        """Return the parsed JSON, or None for any other kind of file. Raise KbtrayError if the JSON is broken."""
        try:
            return json.loads(self.text) if self.is_json else None
        except (ValueError, RecursionError) as error:
            raise self._invalid(error) from error

    def json_as(self, shape: type[_Shape]) -> _Shape:
        """Return the JSON as a type that msgspec can check, or raise a KbtrayError that names the wrong field."""
        try:
            return msgspec.convert(self.json, shape)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise self._invalid(error) from error

    def _invalid(self, cause: Exception) -> KbtrayError:
        return KbtrayError(tr("{file} is not a valid export: {cause}", file=self.name, cause=cause))


@dataclass(frozen=True)
class Skipped:
    """A Skipped entry gives no note. It holds what the user needs to find the entry and put it right."""

    cause: str
    name: str = ""  # its title, or else what stands in place of its address
    line: int = 0  # or 0, in a format that has no lines
    part: str = ""  # its file within an archive

    def __str__(self) -> str:
        name = one_line(self.name)
        name = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"
        places = [self.part, self.line and tr("line {line}", line=self.line), name and f"“{name}”"]
        place = ", ".join(each for each in places if each) or tr("an entry with no title")
        return tr("Skipped {place}: {cause}", place=place, cause=self.cause)


@dataclass(frozen=True)
class StoredArticle:
    """A StoredArticle is a link whose text or highlights are in the export too."""

    link: Capture
    read_html: Callable[[], str] | None  # The text is read when its turn comes, since there may be thousands.
    highlights: list[Highlight]
    author: str = ""
    published: str = ""


Entry = Capture | StoredArticle | Book | Skipped


def entry(
    url: str = "",
    *,
    line: int = 0,
    text: str = "",
    title: str = "",
    tags: Iterable[str] = (),
    folders: Sequence[str] = (),
    remark: str = "",
    saved_at: datetime | None = None,
) -> Entry:
    """Return the capture for a web link or a text. Anything else, such as a bookmarklet, is returned as Skipped."""
    written, text, title = printable(url).strip(), printable(text), one_line(title)
    url = web_address(written)
    text = text if text.strip() else ""
    if not (url or text):
        return Skipped(_why_unusable(written), title or written or remark, line)
    folders = [name for name in map(one_line, folders) if name]
    capture = Capture(
        origins.IMPORT,
        url,
        text,
        "" if is_web_address(title) else title,
        tuple(merge_tags([], [*tags, *(name.replace(",", " ") for name in folders)])),
        printable(remark).strip(),
        folder="/".join(folders),
    )
    return replace(capture, collected_at=saved_at, is_dated=True) if saved_at else capture


def keep_privacy(file: ExportFile, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Yield the entries, marked as private if the file's front matter says that the file is."""
    is_private = says_private(file.text)
    for each in entries:
        yield replace(each, is_private=True) if is_private and isinstance(each, Capture) else each


def web_address(written: str) -> str:
    """Complete an address as a browser's address bar would. Return "" if it is not a web address."""
    url = written.strip(' "').removeprefix("//").replace(" ", "%20")
    if len(url) > LONGEST_LINK:
        return ""
    if (short := _SHORT_ADDRESS.fullmatch(url)) and not _FILE_ENDING.fullmatch(short["ending"] or ""):
        # A server that goes by a number or a port seldom has a certificate.
        url = f"https://{url}" if short["ending"] and not short["port"] else f"http://{url}"
    return url if is_web_address(url) else ""


def _why_unusable(address: str) -> str:
    if not address:
        return tr("It has no web address.")
    if len(address) > LONGEST_LINK:
        return tr("Its address is longer than the limit of {count} characters.", count=LONGEST_LINK)
    return tr("Its address is not a web address.")


def time_of(written: object, *, day_first: bool = False) -> datetime | None:
    """Return the time that a field holds, or None if it holds none.

    It may be a written date, a spreadsheet's count of days, or seconds, milliseconds or microseconds since 1970.
    """
    text = "" if written is None else str(written).strip()
    day_first = day_first and bool(_DAY_OR_MONTH.match(text))
    serial = re.fullmatch(r"(\d\d)[ ,.'\xa0]?(\d{3})(?:[.,](\d+))?", text)
    is_number = re.fullmatch(r"[\d ,'\xa0]+(?:\.\d+)?(?:[eE]\+?\d\d?)?", text)
    try:
        if serial and (days := int(serial[1] + serial[2])) in _SPREADSHEET_DAYS:
            seconds = float(f"0.{serial[3] or 0}") * timedelta(days=1).total_seconds()
            time = _SPREADSHEET_EPOCH + timedelta(days, round(seconds))
        elif not is_number or re.fullmatch(r"(?:19|20)\d{6}", text):  # 20240131 is a written date too.
            time = dates.parse(re.sub("[年月]", "-", text).replace("日", " "), dayfirst=day_first)
        else:
            seconds = float(re.sub(r"[ ,'\xa0]", "", text)[:30])
            while seconds > _YEAR_3000:
                seconds /= 1000
            time = datetime.fromtimestamp(seconds, UTC)
        return time.replace(microsecond=0).astimezone() if 1970 < time.year < 3000 else None
    except (ValueError, OverflowError, OSError):
        return None


def is_day_first(column: Iterable[str]) -> bool:
    """Tell whether a column of dates such as 03/04/2024 puts the day first. Raise KbtrayError if nothing shows it.

    Spreadsheets rewrite dates in this way. One day past the twelfth settles the whole column.
    """
    matches = [each for each in map(_DAY_OR_MONTH.match, column) if each and int(each[1]) != int(each[3])]
    if not matches or any(int(match[3]) > 12 for match in matches):
        return False
    if any(int(match[1]) > 12 or match[2] == "." for match in matches):
        return True
    raise KbtrayError(
        tr(
            "The date {date} could have its day or its month first. Write dates as 2024-01-31, or export again.",
            date=matches[0][0].strip(),
        )
    )

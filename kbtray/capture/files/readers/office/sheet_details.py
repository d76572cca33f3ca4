"""This module finds what calamine does not read in a spreadsheet: number formats, comments and what is drawn."""

import functools
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from itertools import islice, repeat
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import xlrd

from kbtray.capture.files.readers.embedding import Pictures, gap, media_name
from kbtray.capture.files.readers.office.drawings import Drawings, comment_label
from kbtray.capture.files.readers.office.number_formats import BUILT_IN, with_hidden_number
from kbtray.capture.files.readers.packages import (
    Element,
    Package,
    Part,
    attribute,
    drop_namespaces,
    local_name,
    number,
)
from kbtray.core.i18n import tr

_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_LINK_FORMULA = re.compile(r'(?i)(?:of:=)?HYPERLINK\("([^"]+)"\s*[,;)]')
_CUT_TO_FIT = re.compile(r"#*|-?\d[.,]\d{5,}E[+-]\d+")


class CellDetail(NamedTuple):
    """A CellDetail is what is known of a cell besides its value."""

    code: str = ""  # its number format
    text: str = ""  # what to show in place of its value
    link: str = ""


Row = dict[int, CellDetail]  # by column, from 0


class Details:
    """Details tells what one kind of spreadsheet holds besides its values. This base knows of nothing."""

    date1904 = False
    has_links = False  # calamine can read its links

    def rows(self, sheet: str) -> Iterator[Row]:
        """Yield one for each row from the first, as far as there is anything to tell."""
        return iter(())

    def extras(self, sheet: str) -> str:
        """Return the Markdown for a sheet's comments and for what is drawn on it."""
        return ""


def details_of_package(package: Package) -> Details:
    if "content.xml" in package:
        return _OdsDetails(package)
    main = package.main_part("xl/workbook.xml")
    return _XlsxDetails(main) if main.name.endswith(".xml") else Details()


class _XlsxDetails(Details):
    has_links = True

    def __init__(self, main: Part) -> None:
        self._sheets = {each.get("name"): main.follow(each) for each in main.root.iterfind("sheets/sheet")}
        self.date1904 = attribute(main.root.find("workbookPr"), "date1904") in ("1", "true")
        self._people = {
            each.get("id"): each.get("displayName", "") for p in main.related("person") for each in p.root
        }
        self._styles: dict[str, CellDetail] = {}
        for styles in main.related("styles"):
            own = {
                number(each, "numFmtId"): each.get("formatCode", "")
                for each in styles.root.iterfind("numFmts/*")
            }
            codes = BUILT_IN | {key: code for key, code in own.items() if code.lower() != "general"}
            for place, style in enumerate(styles.root.iterfind("cellXfs/xf")):
                if code := codes.get(number(style, "numFmtId")):
                    self._styles[str(place)] = CellDetail(code)

    def rows(self, sheet: str) -> Iterator[Row]:
        if not (part := self._sheets.get(sheet)):
            return
        done = last = 0
        for row in part.package.stream(part.name, "row"):
            last = min(number(row, "r", last + 1), _LAST_ROW)
            if last > done and (cells := self._cells(row)):
                yield from repeat({}, last - done - 1)
                yield cells
                done = last

    def _cells(self, row: Element) -> Row:
        found, column = {}, -1
        for cell in row:
            column = _column(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
            if not len(cell) or column >= _LAST_COLUMN:
                continue
            detail = self._styles.get(cell.get("s", "0"))
            if cell[0].tag.endswith("}f"):
                detail = _with_formula(detail or CellDetail(), cell)
            if detail:
                found[column] = detail
        return found

    def extras(self, sheet: str) -> str:
        if not (part := self._sheets.get(sheet)):
            return ""
        pictures = Pictures()
        html = [_comment(*each) for each in self._comments(part)]
        html += [Drawings(drawing, pictures).html(drawing.root) for drawing in part.related("drawing")]
        names = (PurePosixPath(each.name).name for each in part.related("oleObject", "package"))
        html += [f"<p>{gap(media_name('object'), name)}</p>" for name in names]
        return pictures.to_markdown("".join(html)) if html else ""

    def _comments(self, part: Part) -> Iterator[tuple[str, str, str]]:
        """Yield each comment's cell, author and text. A thread is stored again as a note, for older programs."""
        threads = [
            each for holder in part.related("threadedComment") for each in holder.root.iter("threadedComment")
        ]
        for each in threads:
            yield each.get("ref", ""), self._people.get(each.get("personId"), ""), each.findtext("text", "")
        threaded = {each.get("ref") for each in threads}
        for holder in part.related("comments"):
            authors = dict(enumerate(each.text or "" for each in holder.root.iter("author")))
            for each in holder.root.iter("comment"):
                if each.get("ref") not in threaded:
                    text = "".join(each.xpath("text/t/text()|text/r/t/text()"))
                    yield each.get("ref", ""), authors.get(number(each, "authorId"), ""), text


class _OdsDetails(Details):
    """An ODS file stores each cell as it is shown, beside its value."""

    def __init__(self, package: Package) -> None:
        self._package, self._pictures = package, Pictures()
        self._rows: dict[str, list[tuple[Row, int]]] = defaultdict(list)  # each with its number of repeats
        self._extras: dict[str, str] = defaultdict(str)
        for element in package.stream("content.xml", "table-row", "shapes"):
            sheet = attribute(next(element.iterancestors("{*}table"), None), "name")
            drop_namespaces(element)
            self._extras[sheet] += "".join(
                map(self._extra, element.iter("annotation", "frame", "custom-shape"))
            )
            if element.tag == "table-row":
                self._rows[sheet].append((self._cells(element), number(element, "number-rows-repeated", 1)))

    def rows(self, sheet: str) -> Iterator[Row]:
        rows = self._rows[sheet]
        while rows and not rows[-1][0]:  # A file may repeat an empty row to the sheet's very end.
            rows.pop()
        return islice((cells for cells, count in rows for _ in range(count)), _LAST_ROW)

    def extras(self, sheet: str) -> str:
        return self._pictures.to_markdown(self._extras[sheet]) if self._extras[sheet] else ""

    def _cells(self, row: Element) -> Row:
        found: Row = {}
        last = 0
        for cell in row:
            facts = {local_name(name): value for name, value in cell.items()}
            first, last = last, min(last + int(facts.get("number-columns-repeated", 1)), _LAST_COLUMN)
            if (shown := next(cell.iterchildren("p"), None)) is None:
                continue
            text = (
                ""
                if facts.get("value-type", "string") == "string"
                else _shown_in_ods(shown, facts.get("value"))
            )
            address = attribute(next(shown.iter("a"), None), "href") or _link_in(facts.get("formula", ""))
            if text or address:
                found |= dict.fromkeys(range(first, last), CellDetail(text=text, link=address))
        return found

    def _extra(self, element: Element) -> str:
        text = "\n".join("".join(line.itertext()) for line in element.iter("p"))
        if element.tag == "annotation":
            return _comment("", element.findtext("creator", ""), text)
        if element.xpath("object|object-ole|plugin"):
            return f"<p>{gap(tr('a chart or an embedded object'), attribute(element, 'name'))}</p>"
        name = attribute(element.find("image"), "href")
        return f"<p>{self._pictures.html(self._package.read(name), name) if name else escape(text)}</p>"


class XlsDetails(Details):
    """XlsDetails reads Excel's older format with xlrd, which is stricter than calamine."""

    def __init__(self, path: Path) -> None:
        self._sheets: dict[str, Any] = {}
        try:
            book = xlrd.open_workbook(
                file_contents=path.read_bytes(), formatting_info=True, logfile=io.StringIO(), ragged_rows=True
            )
        except Exception:  # xlrd raises errors of many kinds, and the values are still worth having.
            return
        self.date1904 = bool(book.datemode)
        self._sheets = {sheet.name: sheet for sheet in book.sheets()}
        codes = {key: each.format_str for key, each in book.format_map.items() if key not in (14, 22)}
        self._styles = [
            CellDetail(codes.get(each.format_key) or BUILT_IN.get(each.format_key, ""))
            for each in book.xf_list
        ]

    def rows(self, sheet: str) -> Iterator[Row]:
        if (found := self._sheets.get(sheet)) is None:
            return
        links: dict[int, Row] = defaultdict(dict)
        for each in found.hyperlink_list:
            if each.type == "url":
                links[each.frowx][each.fcolx] = CellDetail(link=each.url_or_path)
        for y, row in enumerate(found.get_rows()):
            yield {x: self._styles[cell.xf_index] for x, cell in enumerate(row) if cell.value != ""} | links[
                y
            ]

    def extras(self, sheet: str) -> str:
        if (found := self._sheets.get(sheet)) is None:
            return ""
        html = "".join(
            _comment(xlrd.cellname(*at), note.author, note.text) for at, note in found.cell_note_map.items()
        )
        return Pictures().to_markdown(html) if html else ""


@functools.cache
def _column(letters: str) -> int:
    return functools.reduce(lambda total, letter: total * 26 + ord(letter) - 64, letters.upper(), 0) - 1


def _with_formula(detail: CellDetail, cell: Element) -> CellDetail:
    """Add what a formula tells. A program that writes spreadsheets may leave its result for Excel to work out."""
    formula = cell[0].text or ""
    has_result = len(cell) > 1 and (cell[1].text or cell.get("t") == "str")
    return CellDetail(detail.code, "" if has_result else f"={formula}", _link_in(formula))


def _link_in(formula: str) -> str:
    address = _LINK_FORMULA.match(formula)
    return address[1] if address else ""


def _shown_in_ods(shown: Element, value: str | None) -> str:
    """Return a cell as it is shown, or nothing if that is only its number, cut to fit the column."""
    text = "".join(shown.itertext()).strip()
    if not value:
        return text
    return "" if _CUT_TO_FIT.fullmatch(text) else with_hidden_number(text, float(value))


def _comment(cell: str, author: str, text: str) -> str:
    words = f"{cell} {comment_label(author)}{text.removeprefix(f'{author}:').strip()}"
    return f"<blockquote>{escape(words).replace(chr(10), '<br>')}</blockquote>"

"""This module writes the paragraphs of a document or a slide as HTML.

Office has no element for a list or a block of code. Each paragraph says what it is, and neighbours are joined here.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import groupby

from kbtray.capture.files.readers.office.fonts import is_monospace

_PLAIN_NUMBER = re.compile(r"(\d{1,7})[.)]?")
_INDENT = "    "


@dataclass(frozen=True)
class Run:
    """A Run is a piece of a paragraph. It is either text in one format, or some finished HTML such as a picture."""

    text: str = ""
    tags: tuple[str, ...] = ()  # such as "strong"
    link: str = ""
    html: str = ""


@dataclass(frozen=True)
class ListPlace:
    """A ListPlace says that a paragraph is an item of a list."""

    depth: float  # in the units of a paragraph's indent, with a fraction to tell levels apart
    label: str = ""  # such as "3." or "(b)", or nothing for a bullet
    is_unmarked: bool = False  # It has no bullet either, and carries on the item before it.


@dataclass
class Paragraph:
    """A Paragraph is a line of runs, with what its style makes of it."""

    runs: list[Run] = field(default_factory=list)
    heading: int = 0
    place: ListPlace | None = None
    is_code: bool = False
    is_quote: bool = False
    indent: int = 0

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def is_blank(self) -> bool:
        return not any(run.html or run.text.strip() for run in self.runs)

    @property
    def is_all_code(self) -> bool:
        """Tell whether the paragraph is a line of code, by its style or by its font."""
        if self.heading or any(run.html for run in self.runs):
            return False
        if self.is_code:
            return True
        # A font for Latin letters says nothing about a text that has none.
        has_latin = re.search("[!-~]", self.text)
        in_font = all("code" in run.tags and not run.link for run in self.runs if run.text.strip())
        return bool(has_latin and in_font and not self.place)


Block = Paragraph | str  # A string is finished HTML, such as a table.


def font_tags(font: str) -> tuple[str, ...]:
    return ("code",) if is_monospace(font) else ()


def to_html(blocks: Iterable[Block], *, in_table: bool = False) -> str:
    html = []
    for kind, group in groupby(_with_kinds(blocks), key=lambda pair: pair[0]):
        members = [block for _, block in group]
        paragraphs = [block for block in members if isinstance(block, Paragraph)]
        # A block of code breaks up its table, which is worth it only to keep indentation.
        if kind == "code" and (not in_table or any(each.text[:1].isspace() for each in paragraphs)):
            html.append(_code(paragraphs))
        elif kind == "list":
            html.append(_lists([each for each in paragraphs if not each.is_blank]))
        else:
            plain = "".join(block if isinstance(block, str) else _paragraph(block) for block in members)
            html.append(f"<blockquote>{plain}</blockquote>" if kind == "quote" else plain)
    return "".join(html)


def table_html(rows: Iterable[Iterable[tuple[str, int]]]) -> str:
    """Return a table whose first row is its header. Each cell is its HTML and the number of columns that it spans."""
    lines = []
    for place, row in enumerate(rows):
        tag = "td" if place else "th"
        lines.append("".join(f'<{tag} colspan="{span}">{html}</{tag}>' for html, span in row))
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def linked(html: str, address: str) -> str:
    return f'<a href="{escape(address)}">{html}</a>' if address else html


def _with_kinds(blocks: Iterable[Block]) -> Iterator[tuple[str, Block]]:
    kind = ""
    for block in blocks:
        if isinstance(block, str) or (block.heading and not block.is_blank):
            kind = ""
        elif block.is_blank:
            pass  # An empty line ends neither a list nor a block of code.
        elif block.is_all_code:
            kind = "code"
        elif kind == "list" and block.indent and not (block.place or block.is_quote):
            block.place = ListPlace(block.indent + 1, is_unmarked=True)  # It lines up with an item's text.
        else:
            kind = "list" if block.place else "quote" if block.is_quote else ""
        yield kind, block


def _inline(paragraph: Paragraph) -> str:
    html = []
    for address, runs in groupby(paragraph.runs, key=lambda run: run.link):
        pieces = (_formatted(list(same), tags) for tags, same in groupby(runs, key=lambda run: run.tags))
        html.append(linked("".join(pieces), address))
    return "".join(html)


def _formatted(runs: list[Run], tags: tuple[str, ...]) -> str:
    lines = "".join(run.html or escape(run.text) for run in runs).split("\n")
    for tag in tags:
        lines = [
            f"<{tag}>{line}</{tag}>" if tag != "code" or re.search("[!-~]", line) else line for line in lines
        ]
    return "<br>".join(lines)


def _labelled(paragraph: Paragraph) -> str:
    label = paragraph.place.label if paragraph.place else ""
    # Chinese punctuation carries its own space.
    return escape(label if label.endswith(("、", "）", "．")) else f"{label} ").lstrip() + _inline(paragraph)


def _paragraph(paragraph: Paragraph) -> str:
    tag = f"h{min(paragraph.heading, 6)}" if paragraph.heading else "p"
    return "" if paragraph.is_blank else f"<{tag}>{_labelled(paragraph)}</{tag}>"


def _code(paragraphs: Sequence[Paragraph]) -> str:
    """Return a block of code. Its lines may be indented with the ruler as well as with spaces."""
    steps = {
        indent: step for step, indent in enumerate(sorted({p.indent for p in paragraphs if not p.is_blank}))
    }
    lines = ("" if each.is_blank else _INDENT * steps[each.indent] + each.text for each in paragraphs)
    return f"<pre>{escape(chr(10).join(lines))}</pre>"


@dataclass
class _OpenList:
    depth: float
    tag: str
    next_number: int


def _lists(paragraphs: Sequence[Paragraph]) -> str:
    """Return nested lists. Markdown counts only in digits, so any other label is written out as text."""
    html: list[str] = []
    opened: list[_OpenList] = []

    def close() -> None:
        html.append(f"</li></{opened.pop().tag}>")

    for paragraph in paragraphs:
        place = paragraph.place or ListPlace(0)
        digits = _PLAIN_NUMBER.fullmatch(place.label)
        tag, number = ("ol", int(digits[1])) if digits else ("ul", 0)
        is_spelled = bool(place.label) and not digits
        while opened and opened[-1].depth > place.depth:
            close()
        if opened and opened[-1].depth == place.depth and not place.is_unmarked:
            follows_on = (opened[-1].tag, opened[-1].next_number) == (tag, number)
            if not follows_on or (is_spelled and len(opened) == 1):
                close()
        if place.is_unmarked or (is_spelled and not opened):
            html.append(_paragraph(paragraph))
            continue
        if opened and opened[-1].depth == place.depth:
            html.append("</li>")
        else:
            html.append(f'<ol start="{number}">' if digits and number != 1 else f"<{tag}>")
            opened.append(_OpenList(place.depth, tag, number))
        opened[-1].next_number += bool(digits)
        html.append(f"<li>{_inline(paragraph) if digits else _labelled(paragraph)}")
    while opened:
        close()
    return "".join(html)

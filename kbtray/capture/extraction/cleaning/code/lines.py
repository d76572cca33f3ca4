"""This module reads the plain text of a block of code, with a newline wherever its markup ends a line."""

import re

from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.code.gutters import is_gutter, numbers_among
from kbtray.capture.extraction.cleaning.texts import text_before
from kbtray.capture.extraction.dom import Element

_BLOCKS = ("div", "p", "li", "tr", "pre", "ol", "table", "tbody")
_LINE_NAMES = frozenset(
    "line code-line codeline token-line ec-line cm-line view-line ace_line code-snippet_outer".split()  # noqa: SIM905
)
_SHOWN_AS_BLOCK = re.compile(r"display\s*:\s*(?:block|flex)")


def source_of(pre: Element) -> str:
    if not len(pre):
        return _tidy(pre.text or "")
    dom.remove_all(
        pre, [part for part in pre.iterdescendants() if is_gutter(part) and not _is_named_line(part)]
    )
    breaks = list(pre.iter("br"))
    # Some editors add a <br> to each newline, which would leave a blank line after every line.
    if len(breaks) > 1 and all((each.tail or "").startswith(("\n", "\r\n")) for each in breaks):
        dom.remove_all(pre, breaks)
    text, openers = _read(pre)
    numbers = numbers_among(openers, sum(bool(line.strip()) for line in text.split("\n")))
    if not numbers or sum(map(dom.length_of, numbers)) == dom.length_of(pre):
        return _tidy(text)
    is_spaced = all((each.tail or "").startswith((" ", "\xa0", "\n")) for each in numbers[:-1])
    for number in numbers:
        number.tail = re.sub("^[ \xa0]" if is_spaced else "^", "", number.tail or "")
    dom.remove_all(pre, numbers)
    return _tidy(_read(pre)[0])


def drop_layout_space(block: Element) -> None:
    """Remove the white space that only lays out the HTML, in a block that was not a <pre>."""
    for part in block.iterdescendants(*_BLOCKS, "br"):
        for owner, side in (text_before(part), (part, "tail")):
            text = getattr(owner, side) or ""
            if "\n" in text and not text.strip(" \t\r\n"):
                setattr(owner, side, None)
        if part.tag == "br":
            part.tail = re.sub(r"^\r?\n[ \t]*", "", part.tail or "")


def _tidy(source: str) -> str:
    source = source.replace("\xa0", " ").replace("\u200b", "").replace("\r\n", "\n").rstrip()
    first_line = source.rfind("\n", 0, len(source) - len(source.lstrip())) + 1
    return source[first_line:]


class _Lines:
    """Lines collects text. A line that ends owes a newline, which the text after it may bring itself."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.owes_newline = False
        self.is_blank = True  # The present line has nothing but white space so far.

    def add(self, text: str | None) -> None:
        if not text:
            return
        if self.owes_newline and not text.startswith(("\n", "\r\n")):
            text = "\n" + text
        self.parts.append(text)
        self.owes_newline = False
        self.is_blank = ("\n" in text or self.is_blank) and not text.rpartition("\n")[2].strip()

    def start_line(self) -> None:
        if self.owes_newline or not self.is_blank:
            self.add("\n")
        elif self.parts:
            self.parts[-1] = self.parts[-1].rstrip(" \t")  # This only indents the HTML.

    def has_ended_line(self, since: int) -> bool:
        return len(self.parts) > since and self.parts[-1].endswith("\n")


def _read(pre: Element) -> tuple[str, list[Element]]:
    """Return the text of a block, and the innermost elements with which its lines open."""
    has_breaks = "\n" in dom.raw_text(pre).strip()
    lines, openers = _Lines(), []
    open_lines: list[tuple[Element, int]] = []
    for event, element in etree.iterwalk(pre, events=("start", "end")):
        if event == "start":
            if element is not pre and _is_line(element, has_breaks, open_lines[-1][0] if open_lines else pre):
                lines.start_line()
                open_lines.append((element, len(lines.parts)))
            if (
                (lines.is_blank or lines.owes_newline)
                and element is not pre
                and not len(element)
                and element.text
            ):
                openers.append(element)
            if element.tag == "br" and lines.owes_newline and _follows_block(element):
                lines.start_line()
            lines.add("\n" if element.tag == "br" else element.text)
        elif element is not pre:
            tail = element.tail or ""
            if open_lines and open_lines[-1][0] is element:
                if not lines.has_ended_line(since=open_lines.pop()[1]):
                    lines.owes_newline = True
                elif tail == "\n":
                    tail = ""
            lines.add(tail)
    return "".join(lines.parts), openers


def _follows_block(line_break: Element) -> bool:
    """Tell whether a <br> is a blank line, rather than the end of the line before it."""
    previous = line_break.getprevious()
    return previous is not None and previous.tag in _BLOCKS


def _is_named_line(element: Element) -> bool:
    names = element.get("class", "").split()
    return bool(names) and names[0] in _LINE_NAMES


def _is_line(element: Element, has_breaks: bool, around: Element) -> bool:
    """Tell whether an element is one line of code. `around` is the nearest line that holds it, or the block."""
    if _is_named_line(element):
        return True
    # The blocks inside a line stand side by side, as a prompt and a command do.
    if _is_named_line(around) or around.tag in ("tr", "li"):
        return False
    if element.tag in _BLOCKS:
        return bool(
            len(element) or element.text or not element.get("class") or "line" in element.get("class")
        )
    if _SHOWN_AS_BLOCK.search(element.get("style", "")):
        return True
    if has_breaks:
        return False
    # WeChat gives each line a <code> of its own.
    if element.tag == "code" and element.getparent().tag == "pre":
        return (
            not (element.tail or "").strip()
            and not (element.getparent().text or "").strip()
            and _has_only_code(element)
        )
    return element.get("data-line") is not None or not _LINE_NAMES.isdisjoint(
        element.get("class", "").split()[-1:]
    )


def _has_only_code(code: Element) -> bool:
    previous = code.getprevious()
    return previous is None or previous.tag in ("code", "br")

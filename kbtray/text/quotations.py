"""This module finds, adds and removes the quotations under a note's closing heading.

They are the highlights that cannot be marked in place. A page may have a section called "Highlights" too, so ours is
known by the hidden line under its heading, whatever language the heading is in.
"""

import re
from dataclasses import dataclass

from kbtray.core.i18n import tr
from kbtray.text.inert import FENCE
from kbtray.text.shown import NEWLINE

SIGNATURE = "<!-- kbtray: quoted highlights -->"
_BREAK = f"(?>{NEWLINE.pattern})"
_LINE_START = r"(?<![^\r\n])"
_OPENING = re.compile(rf"{_BREAK}{{0,2}}{_LINE_START}#{{1,6}} [^\r\n]*+{_BREAK}{{1,3}}{SIGNATURE}")
_QUOTATION_OR_HEADING = re.compile(
    rf"{_BREAK}{{1,2}}(?:(?P<quotation>>[^\r\n]*+(?:{_BREAK}>[^\r\n]*+)*+)|#{{1,6}} )"
)
_FENCE = re.compile(FENCE)


@dataclass(frozen=True)
class QuotationSection:
    """A QuotationSection says where the heading and each quotation are, with the line breaks that lead up to them."""

    opening: tuple[int, int]
    quotations: list[tuple[int, int]]

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [self.opening, *self.quotations]


def section_of(markdown: str) -> QuotationSection | None:
    if SIGNATURE not in markdown:
        return None
    openings = list(_OPENING.finditer(markdown))
    if not openings or _is_in_code(markdown, openings[-1].start()):
        return None
    quotations = []
    for match in _QUOTATION_OR_HEADING.finditer(markdown, openings[-1].end()):
        if not match["quotation"]:
            break
        quotations.append(match.span())
    return QuotationSection(openings[-1].span(), quotations)


def with_quotation(markdown: str, quotation: str) -> str:
    """Return the text with this block quotation as its last, and with the heading if that was not there yet."""
    if section := section_of(markdown):
        at, added = section.spans[-1][1], f"\n\n{quotation}"
    else:
        at, added = len(markdown.rstrip("\r\n")), f"\n\n## {tr('Highlights')}\n{SIGNATURE}\n\n{quotation}"
    return markdown[:at] + with_line_endings_of(markdown, added) + markdown[at:]


def without_opening(markdown: str) -> str:
    """Return the text without the closing heading and its hidden line. The quotations stay."""
    start, end = section.opening if (section := section_of(markdown)) else (0, 0)
    return markdown[:start] + markdown[end:]


def with_line_endings_of(markdown: str, added: str) -> str:
    return added.replace("\n", first[0]) if (first := NEWLINE.search(markdown)) else added


def _is_in_code(markdown: str, offset: int) -> bool:
    """Return whether a block of code opens before this place and closes after it, as in a note about kbtray."""
    fence = ""
    for line in NEWLINE.split(markdown[:offset]):
        if fence and _closes(fence, line):
            fence = ""
        elif not fence and (marker := _FENCE.match(line)):
            fence = marker["fence"]
    later = (line for line in NEWLINE.split(markdown[offset:]) if not line.startswith(">"))
    return bool(fence) and any(_closes(fence, line) for line in later)


def _closes(fence: str, line: str) -> bool:
    marker = _FENCE.match(line)
    return bool(marker and marker["fence"].startswith(fence) and not line[marker.end() :].strip())

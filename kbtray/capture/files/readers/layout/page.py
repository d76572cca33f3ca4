"""This module defines what stands on a page, and gathers its text into lines. `y` grows down the page."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from kbtray.capture.files.readers.layout import signs
from kbtray.text.folding import HAN

WIDE_GAP = 0.8  # A gap of this many times the type's size is more than a space.
SMALLER = 0.88  # Type of less than this share of another's size is seen to be smaller.
NO_SPACE = re.compile(f"[{HAN}\u3000-\u30ff\uff00-\uffef]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc]+")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, span: "Span") -> bool:
        return self.left < span.middle < self.right and self.top < span.baseline - span.size / 3 < self.bottom


class Font(NamedTuple):
    name: str = ""
    is_bold: bool = False
    is_fixed: bool = False  # whether all its letters are equally wide
    is_for_formulas: bool = False


RECOGNISED = Font("OCR")  # OCR tells neither fonts nor exact sizes.
Rows = list[list[list["Line"]]]  # the lines in each cell of each row


@dataclass(slots=True, eq=False)
class Span:
    """A Span is a stretch of one line in one style, with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int  # its place in the file, which is mostly the order of reading
    font: Font = Font()  # noqa: RUF009
    follows_space: bool = False
    link: str = ""
    table: Rows | None = None  # If this span stands for a table with rules, this is that table.

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass
class Page:
    """A Page is what a PDF or OCR has found on one page."""

    spans: list[Span]
    height: float
    figures: list[tuple[Box, str]] = field(default_factory=list)  # each with the Markdown that stands for it
    remarks: list[str] = field(default_factory=list)  # Markdown that belongs to the page as a whole


class Line:
    """A Line is the spans that stand side by side, from left to right."""

    def __init__(self, spans: Iterable[Span], *, is_formula: bool = False) -> None:
        self.spans = sorted(spans, key=attrgetter("left"))
        self.left, self.right = self.spans[0].left, max(span.right for span in self.spans)
        main = self.spans[0] if len(self.spans) == 1 else _main_span(self.spans)
        self.baseline, self.size, self.font = main.baseline, main.size, main.font
        self.table, self.is_formula = main.table, is_formula

    @property
    def width(self) -> float:
        return self.right - self.left

    @cached_property
    def parts(self) -> list[tuple[str, Span]]:
        """Return each span in the order of reading, with the space that goes before it."""
        if len(self.spans) == 1:
            return [("", self.spans[0])]
        if self.is_formula:  # Its parts stand above one another, so only the file knows their order.
            spans = sorted(self.spans, key=attrgetter("order"))
            return [("", spans[0]), *((_space_in_formula(*pair), pair[1]) for pair in pairwise(spans))]
        parts = [("", self.spans[0]), *((_space(*pair), pair[1]) for pair in pairwise(self.spans))]
        if 2 * sum(len(span.text) for span in self.spans if RIGHT_TO_LEFT.search(span.text)) > self.length:
            spaces = ["", *(space for space, _ in parts[:0:-1])]
            return list(zip(spaces, reversed(self.spans), strict=True))
        return parts

    @cached_property
    def text(self) -> str:
        return "".join(space + span.text for space, span in self.parts)

    @property
    def length(self) -> int:
        return sum(len(span.text) for span in self.spans)

    @cached_property
    def cells(self) -> list["Line"]:
        return cells_of(self.spans)

    @property
    def is_parted(self) -> bool:
        """Return whether a gap far wider than any space parts the line, as one may a label and a date."""
        return any(after.left - before.right > 3.5 * self.size for before, after in pairwise(self.spans))

    @cached_property
    def is_bold(self) -> bool:
        if not any(span.font.is_bold for span in self.spans):
            return False
        # A bold heading may hold code or symbols, whose fonts often have no bold.
        plain = [
            span
            for span in self.spans
            if not (span.font.is_bold or span.font.is_fixed or span.font.is_for_formulas)
        ]
        if any(span.font.name and _WORD.search(span.text) for span in plain):
            return False
        # The weight of a font without a name was measured, and now and then wrongly.
        return sum(len(span.text) for span in plain if not span.font.name) <= 0.3 * self.length


_WORD = re.compile(r"[^\W\d_]{2}")


def _main_span(spans: Sequence[Span]) -> Span:
    """Return the longest span in the size that most of the text has. Raised and lowered text counts for less."""
    spans = spans[1:] if signs.is_marker(spans[0].text) else spans
    largest = max(spans, key=attrgetter("size"))
    sizes: Counter[float] = Counter()
    for span in spans:
        is_shifted = span.size < largest.size and abs(span.baseline - largest.baseline) > 0.08 * largest.size
        sizes[span.size] += len(span.text) * (1 if is_shifted else 4)
    size = max(sizes, key=sizes.__getitem__)
    return max((span for span in spans if span.size == size), key=lambda span: len(span.text))


def _space(before: Span, after: Span) -> str:
    gap = (after.left - before.right) / max(before.size, after.size)
    if NO_SPACE.match(before.text[-1:]) and NO_SPACE.match(after.text):
        return " " if gap > 0.45 else ""  # Justified Chinese has gaps between all its characters.
    is_raised = after.size < SMALLER * before.size and after.baseline < before.baseline
    if (is_raised or after.text[0] in ".,;:)") and not after.follows_space:
        return " " if gap > 0.45 else ""
    return " " if gap > 0.17 or (after.follows_space and gap > -0.2) else ""


def _space_in_formula(before: Span, after: Span) -> str:
    is_stacked = after.size == before.size and abs(after.baseline - before.baseline) > 0.3 * after.size
    return " " if is_stacked else _space(before, after)


def is_formula(band: Sequence[Line]) -> bool:
    """Return whether these lines are the storeys of one formula, such as a fraction or a sum with its limits."""
    is_stacked = any(
        below.baseline - above.baseline < 0.85 * max(above.size, below.size)
        for above, below in pairwise(band)
    )
    return is_stacked and len(band) < 10 and any(span.font.is_for_formulas for span in spans_of(band))


class Kind(Enum):
    TEXT = auto()
    CODE = auto()
    TABLE = auto()
    MARKDOWN = auto()


class Column(NamedTuple):
    """A Column is the width that some lines of a page were set to."""

    page: int
    left: float
    right: float
    is_filled: bool = False  # whether its text reaches the foot of the page


@dataclass(eq=False)
class Block:
    """A Block is a paragraph, a heading, an item of a list, a listing, a table, or ready-made Markdown."""

    kind: Kind
    lines: list[Line]
    column: Column
    rows: Rows = field(default_factory=list)
    markdown: str = ""
    level: int = 0  # if it is a heading
    goes_on_in: list["Block"] = field(default_factory=list)  # its parts in later columns

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def lines_of(spans: Iterable[Span]) -> list[Line]:
    """Gather spans into lines, from the top down. Raised and lowered text joins the line that it belongs to."""
    rows: list[list[Span]] = []
    largest = None
    for span in sorted(spans, key=attrgetter("baseline")):
        if largest and _is_level(largest, span):
            rows[-1].append(span)
            largest = span if span.size > largest.size else largest
        else:
            rows.append([largest := span])
    return list(map(Line, rows))


def _is_level(one: Span, other: Span) -> bool:
    small, large = sorted((one.size, other.size))
    reach = min(0.6 * large, 0.95 * small) if small < SMALLER * large else 0.4 * large
    return other.baseline - one.baseline <= reach and not (one.table or other.table)


def bands_of(lines: Sequence[Line]) -> list[list[Line]]:
    """Cut the lines wherever the file has all the text above before all the text below.

    A file holds a table cell by cell and a page column by column. So a band is one row of a table, however many lines
    its cells have, or a whole set of columns, or else one line.
    """
    firsts = [min(span.order for span in line.spans) for line in lines]
    first_from_here = list(accumulate(reversed(firsts), min))[::-1]
    bands: list[list[Line]] = []
    last = float("-inf")
    for line, first in zip(lines, first_from_here, strict=True):
        if first > last:
            bands.append([])
        bands[-1].append(line)
        last = max(last, *(span.order for span in line.spans))
    return bands


def split_at_spaces(lines: Sequence[Line], step: float) -> list[list[Line]]:
    """Cut the lines wherever one stands more than `step` below the one before."""
    parts = [[lines[0]]]
    for above, line in pairwise(lines):
        if line.baseline - above.baseline > step:
            parts.append([])
        parts[-1].append(line)
    return parts


def spans_of(lines: Iterable[Line]) -> list[Span]:
    return [span for line in lines for span in line.spans]


def cells_of(spans: Iterable[Span]) -> list[Line]:
    """Part the spans at each wide gap that runs down through all of them."""
    cells: list[list[Span]] = []
    right = float("-inf")
    for span in sorted(spans, key=attrgetter("left")):
        if span.left - right > WIDE_GAP * span.size:
            cells.append([])
        cells[-1].append(span)
        right = max(right, span.right)
    return list(map(Line, cells))

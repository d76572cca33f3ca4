"""This module describes a note as the reader shows it: a flat list of blocks of styled text.

A position is an offset into the text of all the blocks, counted in Python's characters.
"""

import bisect
import enum
import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import msgspec
import numpy as np

from kbtray.recall.history import Place
from kbtray.text.folding import fold

INSET = "\N{OBJECT REPLACEMENT CHARACTER}"  # This stands in the text for a picture or a formula.
UNTICKED, TICKED = "[ ]", "[x]"  # the markers of tasks
HEADER_LINE = -1
_PLACE_WORDS = 32


class Style(enum.IntFlag):
    """A Style says how a stretch of text is set."""

    PLAIN = 0
    BOLD = enum.auto()
    ITALIC = enum.auto()
    STRUCK = enum.auto()
    UNDERLINED = enum.auto()
    CODE = enum.auto()
    RAISED = enum.auto()
    LOWERED = enum.auto()
    MUTED = enum.auto()
    CHIP = enum.auto()
    ADDED = enum.auto()  # The reader adds it, as it does a footnote's number, so it is no part of a passage.


class Link(msgspec.Struct, frozen=True):
    """A Link says what a click leads to."""

    kind: str  # web, file, name, heading, footnote, reference, tag, suggestion, comment or whole page
    target: str


class Picture(msgspec.Struct, frozen=True):
    """A Picture names an image as the note does. Whether the vault holds it is found out when it is needed."""

    link: Link
    description: str = ""
    width: int = 0  # what the note asks for, if anything


class Formula(msgspec.Struct, frozen=True):
    """A Formula is TeX, either inside a line or displayed on one of its own."""

    tex: str
    is_display: bool = False
    definitions: str = ""  # of the commands that it uses, from earlier in the note

    @property
    def source(self) -> str:
        return f"$${self.tex}$$" if self.is_display else f"${self.tex}$"


class Listing(msgspec.Struct, frozen=True):
    """A Listing is a whole block of code, which is coloured at once even if it is shown as several blocks."""

    language: str
    code: str


class Span(msgspec.Struct, frozen=True, gc=False):
    """A Span is a stretch of a block's text that is not plain. Spans are in order, and do not overlap."""

    start: int
    end: int
    style: Style = Style.PLAIN
    link: Link | None = None
    highlight: int | None = None  # its number in the note
    inset: Picture | Formula | None = None


class Frame(msgspec.Struct, eq=False, gc=False):
    """A Frame is something that holds blocks. Neighbours that are in the same one share the object."""

    kind: str  # list, quote, callout, code, panel, comment or table
    tone: str = ""  # a callout's type, such as "warning"
    columns: Sequence[
        tuple[float, float]
    ] = ()  # the least and the natural width of a table's columns, in ems


class Cell(msgspec.Struct, frozen=True, gc=False):
    """A Cell is the part of a table row's text that stands in one column, or across several."""

    start: int
    end: int
    column: int
    width: int = 1
    alignment: str = ""


class Block(msgspec.Struct, gc=False):
    """A Block is what the reader lays out at once: a paragraph, a heading, a table's row or some lines of code."""

    kind: str  # `look.SETTINGS` lists the kinds.
    text: str = ""
    spans: Sequence[Span] = ()
    line: int = HEADER_LINE  # where it starts in the note's body
    frames: tuple[Frame, ...] = ()  # the outermost first
    marker: str = ""  # a list item's bullet, number or box
    anchor: Link | None = None  # the link that leads here
    cells: Sequence[Cell] = ()
    listing: Listing | None = None
    offset: int = (
        0  # If a long paragraph or listing was cut into blocks, this is where this one starts in it.
    )
    ending: str = "\n"  # what stands between its text and the next block's

    @property
    def level(self) -> int:
        """Return a heading's level, or 0 for any other block."""
        return int(self.kind[1]) if self.kind in ("h1", "h2", "h3", "h4", "h5", "h6") else 0


class Document:
    """A Document joins blocks into one text, in which positions can be selected, searched for and remembered."""

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        self.blocks = blocks or [Block("paragraph")]
        pieces = [block.text + block.ending for block in self.blocks]
        self.text = "".join(pieces)[:-1]
        self.starts = list(itertools.accumulate(map(len, pieces[:-1]), initial=0))
        self.widths = np.array([width_in_ems(piece) for piece in pieces])
        self.headings = [index for index, block in enumerate(self.blocks) if block.level and block.text]
        # Footnotes are shown last, wherever they were written, so the blocks' own lines may be out of order.
        self._lines = list(itertools.accumulate((block.line for block in self.blocks), max))
        first = bisect.bisect_right(self._lines, HEADER_LINE)
        self.body_start = self.starts[first] if first < len(self.blocks) else len(self.text)

    @cached_property
    def folded(self) -> str:
        """Return the text as searches compare it. The block by block work lets other threads run meanwhile."""
        return "".join(fold(block.text + block.ending) for block in self.blocks)[:-1]

    def index_at(self, position: int) -> int:
        """Return the index of the block that holds a position."""
        return max(0, bisect.bisect_right(self.starts, position) - 1)

    def spans_between(self, start: int, end: int) -> Iterator[tuple[int, int, Span]]:
        """Yield each span that overlaps this range, after its own start and end as positions."""
        for index in range(self.index_at(start), self.index_at(end) + 1):
            base = self.starts[index]
            for span in self.blocks[index].spans:
                if base + span.start < end and base + span.end > start:
                    yield base + span.start, base + span.end, span

    def occurrences(self, pattern: re.Pattern[str] | None, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each match of a pattern within a range of the folded text."""
        return (match.span() for match in (pattern.finditer(self.folded, start, end) if pattern else ()))

    def highlight_around(self, start: int, end: int) -> int | None:
        """Return the number of the highlight that holds both ends of a range or touches an empty one, or None."""
        text = self.text[start:end]
        start, end = end - len(text.lstrip()), start + len(text.rstrip())
        edges = [(start, start + 1), (end - 1, end)] if start < end else [(end - 1, end + 1)] * 2
        first, last = ({span.highlight for _, _, span in self.spans_between(*edge)} for edge in edges)
        return max((number for number in first & last if number is not None), default=None)

    def passage(self, start: int, end: int) -> str:
        """Return a range as it reads: with each formula as its TeX, and without pictures or what the reader adds."""
        pieces, done = [], start
        for span_start, span_end, span in self.spans_between(start, end):
            if span.inset or span.style & Style.ADDED:
                pieces.append(self.text[done:span_start])
                pieces.append(span.inset.source if isinstance(span.inset, Formula) else "")
                done = span_end
        return "".join([*pieces, self.text[done:end]])

    def place_of(self, position: int) -> Place:
        line = self._lines[self.index_at(position)]
        first = self.starts[bisect.bisect_left(self._lines, line)]
        return Place(line, position - first, self.text[position : position + _PLACE_WORDS].partition("\n")[0])

    def position_of(self, place: Place) -> int:
        """Return where a place is now: at its words, as near to where it was as they are found."""
        if place.line == HEADER_LINE:
            return min(place.offset, self.body_start)
        index = min(bisect.bisect_left(self._lines, place.line), len(self.blocks) - 1)
        expected = min(self.starts[index] + place.offset, len(self.text))
        before = self.text.rfind(place.words, 0, expected + len(place.words))
        found = [at for at in (before, self.text.find(place.words, expected)) if at >= 0]
        return min(found, key=lambda at: abs(at - expected), default=expected)

    def destination_of(self, link: Link) -> int | None:
        """Return the position to which a link within the note leads, or None if nothing is there."""
        if link.kind == "reference":
            footnote, spans = Link("footnote", link.target), self.spans_between(0, len(self.text))
            return next((start for start, _, span in spans if span.link == footnote), None)
        if link.kind == "heading":
            found = (
                at for at in self.headings if letters_of(self.blocks[at].text) == letters_of(link.target)
            )
        else:
            found = (at for at, block in enumerate(self.blocks) if block.anchor == link)
        return next((self.starts[at] for at in found), None)


def width_in_ems(text: str) -> float:
    """Estimate how wide a text is. A Chinese character takes three bytes and an em, and a letter takes one and half."""
    return (len(text) + len(text.encode(errors="replace"))) / 4


def letters_of(text: str) -> str:
    """Return only the folded letters and digits of a text, so that it can be compared loosely."""
    return re.sub(r"[\W_]+", "", fold(text))

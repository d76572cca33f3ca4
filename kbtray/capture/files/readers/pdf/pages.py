"""This module reads one page of a PDF, and names whatever on it cannot be converted."""

import re
from enum import Enum, auto
from typing import Any

from kbtray.capture.files.readers.layout.page import Box, Page, Span, lines_of
from kbtray.capture.files.readers.pdf import figures, grids
from kbtray.capture.files.readers.pdf.annotations import annotations_of, value_span
from kbtray.capture.files.readers.pdf.drawings import Drawings, drawings_of
from kbtray.capture.files.readers.pdf.fonts import Fonts
from kbtray.capture.files.readers.pdf.text import UNREADABLE, PageText
from kbtray.capture.files.readers.reading import left_out
from kbtray.core.i18n import tr
from kbtray.text.escaping import escape_text

_MOST_STAMP_CHARACTERS = 40  # Scanners add a page number or their own name as text.
_SHAPES_OF_A_TEXT = 60  # Some programs draw each letter as a shape.
_UNREADABLE_RUN = re.compile(f"{UNREADABLE}+")


class Unread(Enum):
    """This says why only OCR can read a page."""

    SCAN = auto()
    DRAWING = auto()
    FONT = auto()


def read_page(pdf_page: Any, number: int, fonts: Fonts) -> tuple[Page, Unread | None]:
    """Return a page, whose number counts from one, and why it needs OCR if it does."""
    text = PageText(pdf_page, fonts)
    area, drawings = text.area, drawings_of(pdf_page, text.view)
    notes, page_grids = annotations_of(pdf_page, number, text.view), grids.grids_of(drawings, area)
    spans, turned = text.spans(notes.links, [rule for grid in page_grids for rule in grid.down])
    characters = sum(len(span.text) for span in spans)
    if unreadable := sum(span.text.count(UNREADABLE) for span in spans):
        spans = _without_unreadable(spans)
    spans += list(figures.drawn_bullets(drawings.dots, spans))
    spans += [value_span(box, value, spans) for box, value in notes.values]
    spans, tables = grids.with_tables(spans, page_grids)
    page = Page(spans, area.height, remarks=[*_as_paragraph(turned), *notes.remarks])
    for box, labels in figures.figures_of(drawings, spans, tables, area):
        _add_figure(page, number, box, {span for span in labels if not span.table})
    if unreadable > characters / 3:
        return page, Unread.FONT
    if unreadable:
        page.remarks.append(left_out(unmapped_characters(number)))
    return page, _as_picture(page, characters, drawings, area)


def _add_figure(page: Page, number: int, box: Box, labels: set[Span]) -> None:
    """Name a figure, and move its labels from the page's text to below that name."""
    lines = lines_of(span for span in page.spans if span in labels)
    page.spans = [span for span in page.spans if span not in labels]
    name = left_out(tr("a figure on page {number}", number=number))
    page.figures.append((box, "\n\n".join([name, *_as_paragraph([line.text for line in lines])])))


def _as_paragraph(texts: list[str]) -> list[str]:
    return [escape_text(" ".join(texts), starts_line=True)] if texts else []


def _as_picture(page: Page, characters: int, drawings: Drawings, area: Box) -> Unread | None:
    """Return what kind of picture a page is, if it is little else."""
    covered = sum(box.width * box.height for box in drawings.pictures) / max(area.width * area.height, 1)
    has_long_stamp = covered > 0.9 and len(lines_of(page.spans)) < 3
    if characters > _MOST_STAMP_CHARACTERS * (4 if has_long_stamp else 1):
        return None
    if covered > (0.3 if characters else 0):
        return Unread.SCAN
    return Unread.DRAWING if len(drawings.shapes) + len(drawings.dots) > _SHAPES_OF_A_TEXT else None


def unmapped_characters(number: int) -> str:
    return tr("characters on page {number} whose font has no Unicode map", number=number)


def _without_unreadable(spans: list[Span]) -> list[Span]:
    """Leave one sign for each stretch of unreadable characters in a line, and none for a line of nothing else."""
    kept = []
    for line in lines_of(spans):
        if line.text.strip(f"{UNREADABLE} "):
            kept += line.spans
    for span in kept:
        span.text = _UNREADABLE_RUN.sub(UNREADABLE, span.text)
    return kept

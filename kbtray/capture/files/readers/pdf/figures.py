"""This module finds the figures on a PDF's page, and the bullets that are drawn and not typed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import attrgetter

from kbtray.capture.files.readers.layout import signs
from kbtray.capture.files.readers.layout.page import SMALLER, Box, Line, Span, lines_of, spans_of
from kbtray.capture.files.readers.pdf.drawings import Drawings, around, clusters

_SMALLEST = 36  # Anything that is not half an inch each way is an icon or an ornament.
_NEAR = 8
_MOST_TEXT = 0.15  # of a figure's area
_ENOUGH = 50  # shapes to judge a drawing by
_LONGEST_LABEL = 14  # in units of the type's size


def figures_of(
    drawings: Drawings, spans: Sequence[Span], tables: Sequence[Box], area: Box
) -> Iterator[tuple[Box, list[Span]]]:
    """Yield each figure, with the labels that stand in it."""
    for group in clusters(drawings.pictures, 2):
        box = around([drawings.pictures[place] for place in group])
        if (
            _is_large(box) and _share_of_text(box, spans) < _MOST_TEXT
        ):  # Otherwise it is a ground for the text.
            yield box, []
    panels = [box for box in drawings.panels if box.width * box.height < 0.6 * area.width * area.height]
    if not drawings.shapes and len(panels) < 3:
        return
    parts = [*drawings.shapes, *panels, *drawings.across, *drawings.down, *drawings.dots]
    for group in clusters(parts, _NEAR):
        box = around([parts[place] for place in group])
        if not _is_large(box) or any(_overlap(box, table) for table in tables):
            continue
        inside = [span for span in spans if box.holds(span)]
        shapes = [parts[place] for place in group if place < len(drawings.shapes)]
        own_panels = [parts[place] for place in group if 0 <= place - len(drawings.shapes) < len(panels)]
        if (
            _is_drawing(shapes[:_ENOUGH], own_panels[:_ENOUGH], inside)
            and _share_of_text(box, inside) < _MOST_TEXT
        ):
            is_labelled = all(span.right - span.left < _LONGEST_LABEL * span.size for span in inside)
            yield box, [*inside, *_labels_around(box, spans)] if is_labelled else []


def _is_drawing(shapes: Sequence[Box], panels: Sequence[Box], spans: Sequence[Span]) -> bool:
    """Return whether these are curves or the bars of a chart, and not merely frames around some words."""

    def is_empty(box: Box) -> bool:
        return not any(map(box.holds, spans))

    bars = {
        round(bar.width * bar.height) for bar in panels if min(bar.width, bar.height) > 5 and is_empty(bar)
    }
    return any(map(_is_large, shapes)) or sum(map(is_empty, shapes)) > 2 or len(bars) > 2


def _labels_around(box: Box, spans: Sequence[Span]) -> list[Span]:
    """Return the small print between a drawing and the text above and below it, such as the numbers on its axes."""
    size = max(spans, key=lambda span: span.right - span.left).size if spans else 0
    reach = Box(box.left - _SMALLEST, box.top - _SMALLEST, box.right + _NEAR, box.bottom + _SMALLEST)
    lines = lines_of(span for span in spans if reach.holds(span) and not box.holds(span))

    def is_label(line: Line) -> bool:
        is_short = all(cell.width < _LONGEST_LABEL * line.size for cell in line.cells)
        return is_short and line.size < SMALLER * size and not signs.CAPTION.match(line.text)

    above = takewhile(is_label, (line for line in reversed(lines) if line.baseline < box.top))
    return spans_of([*above, *takewhile(is_label, (line for line in lines if line.baseline >= box.top))])


def _is_large(box: Box) -> bool:
    return min(box.width, box.height) >= _SMALLEST or (box.height > 20 and box.width > 4 * _SMALLEST)


def _overlap(one: Box, other: Box) -> bool:
    is_across = one.left < other.right and other.left < one.right
    return is_across and one.top < other.bottom and other.top < one.bottom


def _share_of_text(box: Box, spans: Sequence[Span]) -> float:
    covered = sum((span.right - span.left) * span.size for span in spans if box.holds(span))
    return covered / (box.width * box.height)


def drawn_bullets(dots: Sequence[Box], spans: Sequence[Span]) -> Iterator[Span]:
    """Yield a bullet for each dot that stands just before the start of some text, as browsers draw them."""
    ordered = sorted(spans, key=attrgetter("baseline")) if dots else []
    baselines = [span.baseline for span in ordered]
    for dot in dict.fromkeys(Box(*(round(edge, 1) for edge in dot)) for dot in dots):
        level = ordered[
            bisect_left(baselines, dot.bottom - 1) : bisect_right(baselines, dot.bottom + 1.5 * dot.height)
        ]
        near = [
            span
            for span in level
            if span.right > dot.left - span.size and span.left < dot.right + 2 * span.size
        ]
        first = min(near, key=attrgetter("left"), default=None)
        if first and first.left > dot.right and dot.height < 0.55 * first.size:
            yield Span(
                "•",
                dot.left,
                dot.right,
                first.baseline,
                first.size,
                first.order,
                first.font._replace(is_fixed=False),
            )

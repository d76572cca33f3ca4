"""This module sorts what is drawn on a PDF's page into pictures, rules, dots and other shapes."""

import ctypes
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy
from pypdfium2 import PdfMatrix, raw

from kbtray.capture.files.readers.layout.page import Box
from kbtray.capture.files.readers.pdf.text import View

_THICKEST_RULE = 3.2
_LARGEST_DOT = 8
_DARKEST_GROUND = 28
_LONGEST_PATH = 600  # segments; a longer one is a curve or a map
_MOST_SEGMENTS = 30_000  # A page with more has shown by then what it is.
_MOST_RULES = 1500
_DEEPEST_FORM = 12


@dataclass
class Drawings:
    """Drawings is everything on a page that is not text."""

    pictures: list[Box] = field(default_factory=list)
    across: list[Box] = field(default_factory=list)  # level rules, which have no height
    down: list[Box] = field(default_factory=list)  # upright rules, which have no width
    dots: list[Box] = field(default_factory=list)
    panels: list[Box] = field(default_factory=list)  # rectangles, also with round corners
    shapes: list[Box] = field(default_factory=list)  # whatever is curved or slanted


def drawings_of(page: Any, view: View) -> Drawings:
    found, segments = Drawings(), 0
    edges = [ctypes.c_float() for _ in range(4)]
    for item, kind, matrix in _objects(
        page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, PdfMatrix(), 0
    ):
        raw.FPDFPageObj_GetBounds(item, *edges)
        box = view.box(*matrix.on_rect(*(edge.value for edge in edges)))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            found.pictures.append(box)
        elif segments < _MOST_SEGMENTS:
            segments += min(raw.FPDFPath_CountSegments(item), _LONGEST_PATH)
            _sort_path(found, item, box, matrix, view)
    found.across = _joined(found.across)
    found.down = [_flipped(rule) for rule in _joined(map(_flipped, found.down))]
    if len(found.across) + len(found.down) > _MOST_RULES:
        found.shapes.append(around([*found.across, *found.down]))
        found.across, found.down = [], []
    return found


def _joined(rules: Iterable[Box]) -> list[Box]:
    """Make one rule of those that go on from each other. Each cell of a table may draw its own."""
    joined: list[Box] = []
    for y, left, right in sorted((round(rule.top), rule.left, rule.right) for rule in rules):
        if joined and joined[-1].top == y and left < joined[-1].right + 1:
            joined[-1] = joined[-1]._replace(right=max(right, joined[-1].right))
        else:
            joined.append(Box(left, y, right, y))
    return joined


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _objects(holder: Any, count: Any, get: Any, matrix: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    """Yield each path and picture with its kind, and with the matrix that places its holder on the page."""
    for place in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(item := get(holder, place))
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield item, kind, matrix
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            inner = _matrix_of(item).multiply(matrix)
            yield from _objects(
                item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner, depth + 1
            )


def _matrix_of(item: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def _paint(path: Any) -> tuple[bool, int]:
    """Return whether a path's outline is drawn, and how dark its filling is, from 0 for white to 255."""
    fill, stroke, colour = ctypes.c_int(), ctypes.c_int(), [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    raw.FPDFPageObj_GetFillColor(path, *colour)
    return bool(stroke.value), 255 - min(part.value for part in colour[:3]) if fill.value else 0


def _sort_path(found: Drawings, path: Any, box: Box, matrix: Any, view: View) -> None:
    thin, long = sorted((box.width, box.height))
    count = raw.FPDFPath_CountSegments(path)
    is_outlined, darkness = _paint(path)
    if not is_outlined and darkness <= (0 if thin <= _THICKEST_RULE else _DARKEST_GROUND):
        return
    if long < _LARGEST_DOT and thin > max(0.8 * long, 2):
        found.dots.append(box)
    elif thin <= _THICKEST_RULE:
        _add_rule(found, box)
    elif count > _LONGEST_PATH:
        found.shapes.append(box)
    else:
        strokes = list(_strokes(path, count, _matrix_of(path).multiply(matrix), view))
        straight = [stroke for stroke in strokes if min(stroke.width, stroke.height) < 0.5]
        if sum(map(_length, straight)) < 0.8 * sum(map(_length, strokes)):
            found.shapes.append(box)
            return
        found.panels.append(box)
        # The edges of a shaded row or word are no rules. Several thin bars may be filled as one path.
        for stroke in straight if is_outlined or count > 20 else []:
            _add_rule(found, stroke)


def _length(stroke: Box) -> float:
    return stroke.width + stroke.height


def _strokes(path: Any, count: int, matrix: Any, view: View) -> Iterator[Box]:
    """Yield the box of each step along a path. The steps along a curve are marked by being made slanted."""
    x, y, points = ctypes.c_float(), ctypes.c_float(), []
    for place in range(count):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, place), x, y)
        points.append((raw.FPDFPathSegment_GetType(segment), matrix.on_point(x.value, y.value)))
    for (_, start), (kind, end) in pairwise(points):
        if kind != raw.FPDF_SEGMENT_MOVETO:
            box = view.box(*start, *end)
            yield (
                box
                if kind == raw.FPDF_SEGMENT_LINETO
                else box._replace(right=box.right + 1, bottom=box.bottom + 1)
            )


def _add_rule(found: Drawings, box: Box) -> None:
    x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    if box.width > max(box.height, _THICKEST_RULE):
        found.across.append(Box(box.left, y, box.right, y))
    elif box.height > _THICKEST_RULE:
        found.down.append(Box(x, box.top, x, box.bottom))


def clusters(boxes: Sequence[Box], reach: float) -> list[list[int]]:
    """Return the places of the boxes in groups, within each of which they touch or are at most `reach` apart."""
    left, top, right, bottom = numpy.array(boxes).reshape(-1, 4).T
    is_free = numpy.ones(len(boxes), bool)
    groups = []
    for first in range(len(boxes)):
        if not is_free[first]:
            continue
        is_free[first] = False
        groups.append(group := [first])
        for place in group:  # The list grows while it is read.
            box = boxes[place]
            is_near = (left <= box.right + reach) & (right >= box.left - reach) & is_free
            near = numpy.flatnonzero(is_near & (top <= box.bottom + reach) & (bottom >= box.top - reach))
            is_free[near] = False
            group += near.tolist()
    return groups


def around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))

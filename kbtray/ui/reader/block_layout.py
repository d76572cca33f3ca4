"""This module lays out and paints one block, with its share of the lists, quotations and tables that it is in."""

import itertools
import math
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from kbtray.ui.reader.assets import Assets, Source
from kbtray.ui.reader.document import TICKED, UNTICKED, Block, Frame
from kbtray.ui.reader.look import SETTINGS, Look, callout_ink
from kbtray.ui.reader.text_box import TextBox

# The room inside each kind of frame, in ems: on its left, on its right, and at its top and bottom.
_PADDINGS = {
    "list": (1.7, 0, 0),
    "quote": (1.1, 0, 0),
    "callout": (1, 1, 0.7),
    "code": (0.95, 0.95, 0.75),
    "panel": (1, 1, 0.75),
    "comment": (0.9, 0.8, 0.45),
    "table": (0, 0, 0),
}
_CELL_PADDING = 0.6
_LEAST_COLUMN = 12  # Frames that are nested more deeply than this leaves room for are not indented further.
_RADIUS = 8

Tint = tuple[int, int, QColor]  # a range of the block's text, and the colour behind it


class BlockLayout:
    """A BlockLayout is a block as it stands between its neighbours. Its height includes the gap above it."""

    def __init__(
        self, before: Block | None, block: Block, after: Block | None, look: Look, assets: Assets
    ) -> None:
        self._block, self._look = block, look
        em, shared = look.pixels, _shared_frames(before, block)
        left, right, y = 0.0, float(look.width), round(_gap(before, block) * em)
        self._frames: list[tuple[Frame, QRectF]] = []
        for depth, frame in enumerate(block.frames):
            self._frames.append(
                (frame, QRectF(left, y if depth >= shared else -2 * _RADIUS, right - left, 0))
            )
            inner_left, inner_right, inner_top = _PADDINGS[frame.kind]
            if right - left > _LEAST_COLUMN * em:
                left, right = left + round(inner_left * em), right - round(inner_right * em)
            y += round(inner_top * em) if depth >= shared else 0
        self._inner = QRectF(left, y, right - left, 0)
        if block.cells:
            self.boxes = self._cells(assets)
        else:
            self.boxes = [TextBox(block, 0, len(block.text), QRectF(self._inner), look, assets)]
            self._inner.setBottom(self.boxes[0].room.bottom())
        bottom, continued = self._inner.bottom(), _shared_frames(block, after)
        for frame, rect in reversed(self._frames[continued:]):
            bottom += round(_PADDINGS[frame.kind][2] * em)
            rect.setBottom(bottom)
        for _, rect in self._frames[:continued]:
            rect.setBottom(bottom + 2 * _RADIUS)
        self.height = math.ceil(bottom)
        self.overflow = max(0, round(self._inner.right() - look.width))  # of a table that is too wide
        self.sources: list[Source] = [span.inset for span in block.spans if span.inset]
        if block.listing:
            self.sources.append(block.listing)

    def sources_between(self, top: float, bottom: float) -> list[Source]:
        """Return the sources that show between two heights. One paragraph may hold hundreds of pictures."""
        insets = (inset for box in self.boxes for inset in box.insets.values())
        near: list[Source] = [
            each.source for each in insets if each.rect.bottom() > top and each.rect.top() < bottom
        ]
        return [*near, self._block.listing] if self._block.listing else near

    def box_with(self, offset: int) -> TextBox:
        return next((box for box in self.boxes if offset <= box.end), self.boxes[-1])

    def box_at(self, point: QPointF) -> TextBox:
        return next((box for box in self.boxes if point.x() <= box.room.right() + 8), self.boxes[-1])

    def paint(self, painter: QPainter, tints: Iterable[Tint]) -> None:
        block, look = self._block, self._look
        for frame, rect in self._frames:
            self._paint_frame(painter, frame, rect)
        if block.cells:
            self._paint_row(painter)
        if block.kind == "rule":
            painter.fillRect(QRectF(0, round(self._inner.center().y()), look.width, 1), look.colour("line"))
        if block.marker:
            self._paint_marker(painter)
        for box in self.boxes:
            box.paint_behind(painter)
        for (start, end, colour), box in itertools.product(tints, self.boxes):
            for rect in box.rects(start, end):
                painter.fillRect(rect, colour)
        ink = (
            callout_ink(block.frames[-1].tone) if block.kind == "callout-title" else SETTINGS[block.kind].ink
        )
        for box in self.boxes:
            box.paint(painter, look.colour(ink))

    def _cells(self, assets: Assets) -> list[TextBox]:
        block, look, inner = self._block, self._look, self._inner
        padding, em = round(_CELL_PADDING * look.pixels), look.pixels * SETTINGS["row"].size
        columns = [
            (least * em + 2 * padding, most * em + 2 * padding) for least, most in block.frames[-1].columns
        ]
        edges = list(itertools.accumulate(_column_widths(columns, inner.width()), initial=inner.left()))
        boxes = []
        for cell in block.cells:
            left, right = edges[cell.column] + padding, edges[cell.column + cell.width] - padding
            room = QRectF(left, inner.top() + round(padding * 0.7), right - left, 0)
            boxes.append(TextBox(block, cell.start, cell.end, room, look, assets, cell.alignment))
        inner.setRight(edges[-1])
        inner.setBottom(max(box.room.bottom() for box in boxes) + round(padding * 0.7))
        return boxes

    def _paint_frame(self, painter: QPainter, frame: Frame, rect: QRectF) -> None:
        look = self._look
        painter.setPen(Qt.PenStyle.NoPen)
        if frame.kind in ("code", "panel", "callout"):
            ground = look.colour(callout_ink(frame.tone) if frame.kind == "callout" else "surface")
            ground.setAlphaF(0.09 if frame.kind == "callout" else 1)
            painter.setBrush(ground)
            painter.drawRoundedRect(rect, _RADIUS, _RADIUS)
        elif frame.kind in ("quote", "comment"):
            if frame.kind == "comment":
                painter.fillRect(rect, look.colour("comment-card"))
            bar = QRectF(rect.left(), rect.top(), 3, rect.height())
            painter.fillRect(bar, look.colour("border" if frame.kind == "quote" else "highlight-edge"))

    def _paint_row(self, painter: QPainter) -> None:
        inner, is_header = self._inner, self._block.kind == "header-row"
        if is_header:
            painter.fillRect(inner, self._look.colour("surface"))
        rule = self._look.colour("border" if is_header else "line")
        painter.fillRect(QRectF(inner.left(), inner.bottom() - 1, inner.width(), 1), rule)
        if self._frames[-1][1].top() >= 0:
            painter.fillRect(QRectF(inner.left(), inner.top(), inner.width(), 1), self._look.colour("line"))

    def _paint_marker(self, painter: QPainter) -> None:
        marker, look, em = self._block.marker, self._look, self._look.pixels
        item = next(rect for frame, rect in reversed(self._frames) if frame.kind == "list")
        baseline = self.boxes[0].lines[0].baseline
        centre = QPointF(item.left() + em * 0.75, baseline - em * 0.36)
        painter.setPen(QPen(look.colour("muted"), 1.2))
        if marker in (UNTICKED, TICKED):
            _paint_task_box(painter, centre, look, is_ticked=marker == TICKED)
        elif marker[0].isdigit():
            painter.setFont(font := look.font(SETTINGS["footnote"].size if self._block.anchor else 1))
            width = QFontMetricsF(font).horizontalAdvance(marker)
            painter.drawText(QPointF(item.left() + em * 1.25 - width, baseline), marker)
        else:
            is_hollow = sum(frame.kind == "list" for frame in self._block.frames) % 2 == 0
            painter.setBrush(Qt.BrushStyle.NoBrush if is_hollow else look.colour("muted"))
            painter.drawEllipse(centre, em * 0.13, em * 0.13)


def _paint_task_box(painter: QPainter, centre: QPointF, look: Look, *, is_ticked: bool) -> None:
    half = look.pixels * 0.42
    if is_ticked:
        painter.setPen(look.colour("button"))
    painter.setBrush(look.colour("button" if is_ticked else "background"))
    painter.drawRoundedRect(QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half), 3, 3)
    if is_ticked:
        painter.setPen(QPen(QColor("white"), 1.8))
        painter.drawPolyline(
            [centre + QPointF(x, y) * half for x, y in ((-0.5, 0), (-0.15, 0.4), (0.55, -0.4))]
        )


def _shared_frames(first: Block | None, second: Block | None) -> int:
    """Return how many frames, from the outermost, hold both blocks."""
    if not (first and second):
        return 0
    pairs = zip(first.frames, second.frames, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] is pair[1], pairs))


def _gap(before: Block | None, block: Block) -> float:
    """Return the room between two blocks, in ems."""
    shared = _shared_frames(before, block)
    if not before or block.offset or (block.cells and shared == len(block.frames)):
        return 0
    if (
        (before.level or before.kind == "callout-title")
        and not block.level
        and block.frames[: len(before.frames)] == before.frames
    ):
        return SETTINGS[before.kind].below
    crossed = {frame.kind for frame in (*before.frames[shared:], *block.frames[shared:])} - {"list"}
    if block.kind == "comment":
        return SETTINGS["comment"].above
    least = SETTINGS["paragraph"].above if crossed else 0
    return max(SETTINGS[before.kind].below, SETTINGS[block.kind].above, least)


def _column_widths(columns: Sequence[tuple[float, float]], width: float) -> list[float]:
    """Share out a width among columns that each have a least and a natural width, as a browser does."""
    least, natural = sum(column[0] for column in columns), sum(column[1] for column in columns)
    if natural <= width:
        return [most * width / natural for _, most in columns]
    share = max(0, (width - least) / (natural - least)) if natural > least else 0
    return [low + (most - low) * share for low, most in columns]

"""This module paints a document, says where its positions are on the screen, and jumps to them."""

from collections.abc import Iterable, Iterator

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QPainter

from kbtray.ui.common.theme import colours
from kbtray.ui.reader.assets import Source
from kbtray.ui.reader.block_layout import Tint
from kbtray.ui.reader.block_scroller import BlockScroller
from kbtray.ui.reader.document import Document
from kbtray.ui.reader.look import MEASURE, Look
from kbtray.ui.reader.text_box import TextBox


class PageView(BlockScroller):
    """A PageView keeps the same words on the screen whatever changes. Points and rectangles are in its viewport."""

    def __init__(self, pixels: int, margin: int) -> None:
        super().__init__(pixels, margin)
        self.assets.arrived.connect(self._lay_out_again)

    @property
    def pinned_position(self) -> int | None:
        """Return the position of the last jump, unless the user has scrolled since."""
        return self._pin[0] if self._pin else None

    def top_place(self) -> tuple[int, float]:
        """Return the position that must stay where it is if the page changes, and its height on the screen."""
        return self._pin or self.first_line()

    def first_line(self) -> tuple[int, float]:
        """Return the position that starts the first line on the screen, and the height of that line's top."""
        position = self.position_at(QPointF(-10_000, 1))
        return position, self.caret_rect(position).top()

    def show_document(self, document: Document, position: int = 0, y: float = np.inf) -> None:
        """Replace the document, and jump in it."""
        self.document = document
        self._forget_layouts()
        self.jump_to(position, y)

    def set_pixels(self, pixels: int) -> None:
        """Set the size of the text, and follow any change of the theme, the width or the screen."""
        width = min(MEASURE * pixels, max(self.viewport().width() - 2 * self._margin, 6 * pixels))
        if (look := Look(colours(), pixels, width, self.devicePixelRatioF())) != self.look:
            place, self.look = self.top_place(), look
            self._forget_layouts()
            self._restore(*place)
        else:
            self._lay_out_again(set())

    def jump_to(self, position: int, y: float, *, cuts_no_line: bool = False) -> None:
        """Put a position's line at this height, and keep it there while pictures and formulas arrive."""
        self.was_scrolled_down, self.end_sought = False, 0
        self._put(position, y)
        if cuts_no_line and -3 * self.look.pixels < (first := self.first_line())[1] < 0:
            self._into += first[1]
            self._settle()
        self._pin = (position, self.caret_rect(position).top() if position else np.inf)
        self.scrolled.emit(False)

    def reveal(self, position: int) -> None:
        """Jump so that a position is a third of the way down, unless it is well on the screen already."""
        rect, height = self.caret_rect(position), self.viewport().height()
        if rect.top() < 0 or rect.bottom() > height * 0.75:
            self.jump_to(position, height / 3, cuts_no_line=True)
        self.reveal_sideways(position)

    def reveal_sideways(self, position: int) -> None:
        """Move a table that is too wide, so that a position in it is on the screen."""
        self._set_sideways_bar()
        x, bar = self.caret_rect(position).x(), self.horizontalScrollBar()
        if not 0 < x < self.viewport().width() - self._margin:
            bar.setValue(bar.value() + round(x - self.viewport().width() / 2))

    def position_at(self, point: QPointF) -> int:
        """Return the position that is nearest to a point."""
        index, y = self._top, -self._into
        while point.y() < y and index > 0:
            index -= 1
            y -= self._layout(index).height
        while point.y() >= y + self._layout(index).height and index < len(self.document.blocks) - 1:
            y += self._layout(index).height
            index += 1
        inside = point - self._corner(layout := self._layout(index), y)
        return self.document.starts[index] + layout.box_at(inside).offset_at(inside)

    def caret_rect(self, position: int) -> QRectF:
        """Return where a position is. Far from the screen, its height is an estimate."""
        box, base, corner = self._box_with(position)
        return box.caret_rect(position - base).translated(corner)

    def rects_of(self, start: int, end: int) -> Iterator[QRectF]:
        """Yield the rectangles of a range, as far as the paragraph or cell in which it starts goes."""
        box, base, corner = self._box_with(start)
        return (rect.translated(corner) for rect in box.rects(start - base, end - base))

    def line_around(self, position: int) -> tuple[int, int]:
        box, base, _ = self._box_with(position)
        start, end = box.line_around(position - base)
        return base + start, base + end

    def paint_blocks(self, painter: QPainter) -> None:
        painter.fillRect(self.viewport().rect(), self.look.colour("background"))
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        for index, y, layout in self.on_screen():
            painter.save()
            painter.setClipRect(QRectF(0, y, self.viewport().width(), layout.height))
            painter.translate(self._corner(layout, y))
            layout.paint(painter, self.tints_of(index))
            painter.restore()

    def tints_of(self, index: int) -> Iterable[Tint]:
        """Return what to paint behind the text of a block. A subclass gives its selection here."""
        return ()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange):
            self.set_pixels(self.look.pixels)
        return super().event(event)

    def resizeEvent(self, _: object) -> None:
        self.set_pixels(self.look.pixels)

    def _box_with(self, position: int) -> tuple[TextBox, int, QPointF]:
        """Return the box that holds a position, with the position and the corner at which its block starts."""
        index = self.document.index_at(position)
        layout, base = self._layout(index), self.document.starts[index]
        y = self._heights[self._top : index].sum() - self._heights[index : self._top].sum() - self._into
        return layout.box_with(position - base), base, self._corner(layout, float(y))

    def _lay_out_again(self, sources: set[Source]) -> None:
        place = self.top_place()
        self._layouts = {at: each for at, each in self._layouts.items() if sources.isdisjoint(each.sources)}
        if self.end_sought > 0:  # The user asked for the end, which has just moved.
            self.scroll_to_end(1)
        else:
            self._restore(*place)

    def _restore(self, position: int, y: float) -> None:
        """Put a position back where it was. Unlike a jump, this is no move of the user's place."""
        self._put(position, y)
        self.scrolled.emit(False)

    def _put(self, position: int, y: float) -> None:
        self._top = self.document.index_at(position)
        offset = position - self.document.starts[self._top]
        self._into = self._layout(self._top).box_with(offset).caret_rect(offset).top() - min(y, self.height())
        self._settle()

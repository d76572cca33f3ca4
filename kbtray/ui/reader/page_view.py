"""This module scrolls through a document of any length, by laying out only the blocks that are on or near the screen.

The view's place is a block and a distance into it. The heights of blocks that it has never shown are estimates,
which only the scroll bar uses, so the text never jumps when an estimate proves wrong.
"""

import itertools
import time
from collections.abc import Iterable, Iterator

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from kbtray.ui.common.background import timer
from kbtray.ui.common.theme import colours
from kbtray.ui.reader.assets import Assets, Source
from kbtray.ui.reader.block_layout import BlockLayout, Tint
from kbtray.ui.reader.document import Document
from kbtray.ui.reader.look import MEASURE, Look
from kbtray.ui.reader.text_box import TextBox

_STYLE = "QAbstractScrollArea::corner { border: none; } QScrollBar::handle:disabled { background: none; }"
_KEPT_LAYOUTS = 300
_AHEAD_SECONDS = 0.008  # how long the GUI thread may work at once on what is not on the screen yet


class PageView(QAbstractScrollArea):
    """A PageView shows a document in a centred column. Points and rectangles are in its viewport."""

    scrolled = Signal(bool)  # True if the user scrolled, and False if the view jumped or was laid out again

    def __init__(self, pixels: int, margin: int) -> None:
        super().__init__()
        self.document = Document()
        self.assets = Assets(self)
        self.look = Look(colours(), pixels, MEASURE * pixels, 1)
        self.was_scrolled_down = False  # by the user, since the last jump
        self.end_sought = 0  # the direction of `scroll_to_end`, if that was the last move
        self._margin = margin
        self._layouts: dict[int, BlockLayout] = {}
        self._heights = np.ones(1)
        self._top, self._into = (
            0,
            -float(margin),
        )  # the first block on the screen, and how much of it is above
        self._pin: tuple[int, float] | None = (
            None  # a position that was jumped to, and its height on the screen
        )
        self._bar_value = 0
        self._is_setting_bar = False
        self._look_ahead_soon = timer(self, 0, self._look_ahead)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet(_STYLE)
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn
        )  # so that the column never moves
        self.assets.arrived.connect(self._lay_out_again)
        self.verticalScrollBar().valueChanged.connect(self._follow_bar)
        self.verticalScrollBar().sliderReleased.connect(self._set_bars)

    @property
    def is_at_end(self) -> bool:
        """Return whether the end of the text is on the screen, with nothing there still waiting for its size."""
        shown = list(self.on_screen())
        index, y, last = shown[-1]
        is_ready = all(self.assets.get(source) for _, _, layout in shown for source in layout.sources)
        return (
            index == len(self.document.blocks) - 1
            and y + last.height <= self.viewport().height()
            and is_ready
        )

    @property
    def fits(self) -> bool:
        """Return whether all of the text is on the screen when it is not scrolled."""
        return bool(self._heights.sum() + self._margin <= self.viewport().height())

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

    def scroll_by(self, distance: float) -> None:
        """Scroll down by this many pixels, for the user."""
        self._into += round(distance)
        self._pin, self.was_scrolled_down, self.end_sought = None, distance > 0, 0
        self._settle()
        self.scrolled.emit(True)

    def scroll_pages(self, pages: int) -> None:
        self.scroll_by(pages * self.viewport().height() * 0.88)

    def scroll_to_end(self, direction: int) -> None:
        """Scroll to the bottom (1) or the top (-1), for the user."""
        self._put(len(self.document.text) if direction > 0 else 0, self.height() / 2)
        self.scroll_by(direction)
        self.end_sought = direction

    def reveal(self, position: int) -> None:
        """Jump so that a position is a third of the way down, unless it is well on the screen already."""
        rect, height = self.caret_rect(position), self.viewport().height()
        if rect.top() < 0 or rect.bottom() > height * 0.75:
            self.jump_to(position, height / 3, cuts_no_line=True)

    def on_screen(self, screens: float = 1) -> Iterator[tuple[int, float, BlockLayout]]:
        """Yield the index, the top and the layout of each block, from the first on the screen."""
        y = -self._into
        for index in range(self._top, len(self.document.blocks)):
            yield index, y, (layout := self._layout(index))
            if (y := y + layout.height) >= self.viewport().height() * screens:
                break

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

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta() / 120.0
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        elif abs(notches.x()) > abs(notches.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.horizontalScrollBar().event(event)
        else:
            self.scroll_by(-(event.pixelDelta().y() or event.angleDelta().y() / 120 * self.look.pixels * 5))

    def _box_with(self, position: int) -> tuple[TextBox, int, QPointF]:
        """Return the box that holds a position, with the position and the corner at which its block starts."""
        index = self.document.index_at(position)
        layout, base = self._layout(index), self.document.starts[index]
        y = self._heights[self._top : index].sum() - self._heights[index : self._top].sum() - self._into
        return layout.box_with(position - base), base, self._corner(layout, float(y))

    def _corner(self, layout: BlockLayout, y: float) -> QPointF:
        """Return the top left corner of a block. Only a table that is too wide moves sideways."""
        left = (self.viewport().width() - self.look.width) // 2
        if layout.overflow:
            left = max(self._margin, left - layout.overflow // 2)
            left -= min(self.horizontalScrollBar().value(), self._hidden_width(layout))
        return QPointF(left, y)

    def _hidden_width(self, layout: BlockLayout) -> int:
        spare = max(0, self.viewport().width() - 2 * self._margin - self.look.width)
        return max(0, layout.overflow - spare)

    def _layout(self, index: int) -> BlockLayout:
        if index not in self._layouts:
            if len(self._layouts) > _KEPT_LAYOUTS:
                del self._layouts[max(self._layouts, key=lambda kept: abs(kept - index))]
            blocks = self.document.blocks
            before, after = (
                blocks[index - 1] if index else None,
                next(iter(blocks[index + 1 : index + 2]), None),
            )
            self._layouts[index] = BlockLayout(before, blocks[index], after, self.look, self.assets)
            self._heights[index] = self._layouts[index].height
        return self._layouts[index]

    def _forget_layouts(self) -> None:
        look, self._layouts = self.look, {}
        lines = np.ceil(self.document.widths * look.pixels / look.width)
        self._heights = np.round((lines * 1.7 + 0.7) * look.pixels)

    def _lay_out_again(self, sources: set[Source]) -> None:
        place = self.top_place()
        self._layouts = {at: each for at, each in self._layouts.items() if sources.isdisjoint(each.sources)}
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

    def _settle(self) -> None:
        """Find the first block on the screen after a move, and stop at the ends of the document."""
        last = len(self.document.blocks) - 1
        while self._top < last and self._into >= self._layout(self._top).height:
            self._into -= self._layout(self._top).height
            self._top += 1
        self._back_up()
        *_, (index, y, layout) = self.on_screen()
        if index == last:
            self._into -= max(0, self.viewport().height() - 2 * self._margin - y - layout.height)
            self._back_up()
        self._set_bars()
        self._look_ahead_soon.start()
        self.viewport().update()

    def _back_up(self) -> None:
        while self._into < 0 and self._top > 0:
            self._top -= 1
            self._into += self._layout(self._top).height
        self._into = max(self._into, -self._margin)

    def _set_bars(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        self._is_setting_bar = True
        if not bar.isSliderDown():
            bar.setRange(0, max(0, int(self._heights.sum()) + 3 * self._margin - height))
            bar.setPageStep(height)
            bar.setSingleStep(3 * self.look.pixels)
            bar.setValue(int(self._heights[: self._top].sum() + self._into) + self._margin)
            bar.setEnabled(bar.maximum() > 0)
        self._bar_value = bar.value()
        self._is_setting_bar = False

    def _follow_bar(self, value: int) -> None:
        if self._is_setting_bar:
            return
        bar, distance = self.verticalScrollBar(), value - self._bar_value
        if value in (0, bar.maximum()):
            self.scroll_to_end(1 if value else -1)
            return
        if abs(distance) > 2 * bar.pageStep():
            self._top = min(int(np.searchsorted(np.cumsum(self._heights), value)), len(self._heights) - 1)
            self._into, distance = 0, 0
        self.scroll_by(distance)

    def _look_ahead(self) -> None:
        """Lay out a screen or two on each side, a little at a time, and ask for the assets that all these need."""
        if not self.isVisible():
            return
        hidden = max(self._hidden_width(layout) for _, _, layout in self.on_screen())
        self.horizontalScrollBar().setRange(0, hidden)
        self.horizontalScrollBar().setPageStep(self.look.width)
        shown = (self.document.blocks[index].text for index, _, _ in self.on_screen())
        self.setAccessibleDescription("\n".join(shown))  # A screen reader has no other way to the text.
        sources = [source for _, _, layout in self.on_screen() for source in layout.sources]
        deadline = time.monotonic() + _AHEAD_SECONDS
        below = (layout for _, _, layout in self.on_screen(2.5))
        for layout in itertools.chain(below, self._screen_above()):
            sources += layout.sources
            if time.monotonic() > deadline:
                self._look_ahead_soon.start()
                break
        self.assets.want(sources, self.look)

    def _screen_above(self) -> Iterator[BlockLayout]:
        index, height = self._top, self._into
        while index > 0 and height < self.viewport().height():
            index -= 1
            yield (layout := self._layout(index))
            height += layout.height

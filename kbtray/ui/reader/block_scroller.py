"""This module scrolls through a document of any length, by laying out only the blocks that are on or near the screen.

The view's place is a block and a distance into it. The heights of blocks that it has never shown are estimates,
which only the scroll bar uses, so the text never jumps when an estimate proves wrong.
"""

import itertools
import time
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from kbtray.ui.common.background import timer
from kbtray.ui.common.theme import colours
from kbtray.ui.reader.assets import Assets, Source
from kbtray.ui.reader.block_layout import BlockLayout
from kbtray.ui.reader.document import Document
from kbtray.ui.reader.look import MEASURE, Look

_STYLE = "QAbstractScrollArea::corner { border: none; } QScrollBar::handle:disabled { background: none; }"
_WHEEL_NOTCH, _NOTCH_EMS = 120, 5
_SCREENS_AHEAD = 2.5
_KEPT_LAYOUTS = 300
_AHEAD_SECONDS = 0.008  # how long the GUI thread may work at once on what is not on the screen yet


class BlockScroller(QAbstractScrollArea):
    """A BlockScroller moves a centred column of blocks. It knows their heights, and nothing of the text in them."""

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
        # These are the first block on the screen, and how much of it lies above the screen.
        self._top, self._into = 0, -float(margin)
        self._pin: tuple[int, float] | None = (
            None  # a position that was jumped to, and its height on the screen
        )
        self._bar_value = 0
        self._is_setting_bar = False
        self._look_ahead_soon = timer(self, 0, self._look_ahead)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet(_STYLE)
        # A scroll bar that came and went would move the column of text.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().valueChanged.connect(self._follow_bar)
        self.verticalScrollBar().sliderReleased.connect(self._set_bars)

    @property
    def is_at_end(self) -> bool:
        """Return whether the end of the text is on the screen, with nothing there still waiting for its size."""
        *_, (index, y, last) = self.on_screen()
        is_last_shown = index == len(self.document.blocks) - 1 and y + last.height <= self.viewport().height()
        return is_last_shown and all(map(self.assets.get, self._sources_on_screen()))

    @property
    def fits(self) -> bool:
        """Return whether all of the text is on the screen when it is not scrolled."""
        return bool(self._heights.sum() + self._margin <= self.viewport().height())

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
        self._top, self._into = len(self._heights) - 1 if direction > 0 else 0, 0
        self.scroll_by(self._layout(self._top).height if direction > 0 else -self._margin)
        self.end_sought = direction

    def on_screen(self, screens: float = 1) -> Iterator[tuple[int, float, BlockLayout]]:
        """Yield the index, the top and the layout of each block, from the first on the screen."""
        y = -self._into
        for index in range(self._top, len(self.document.blocks)):
            yield index, y, (layout := self._layout(index))
            if (y := y + layout.height) >= self.viewport().height() * screens:
                break

    def wheelEvent(self, event: QWheelEvent) -> None:
        is_sideways = abs(event.angleDelta().x()) > abs(event.angleDelta().y())
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        elif is_sideways or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            bar, turn = self.horizontalScrollBar(), event.angleDelta().x() or event.angleDelta().y()
            bar.setValue(bar.value() - turn // 2)
        elif event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull():  # a touchpad
            self.scroll_by(-event.pixelDelta().y())
        else:
            self.scroll_by(-event.angleDelta().y() / _WHEEL_NOTCH * _NOTCH_EMS * self.look.pixels)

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

    def _set_sideways_bar(self) -> None:
        hidden = max(self._hidden_width(layout) for _, _, layout in self.on_screen())
        self.horizontalScrollBar().setRange(0, hidden)
        self.horizontalScrollBar().setPageStep(self.look.width)
        self.horizontalScrollBar().setSingleStep(2 * self.look.pixels)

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
        self._set_sideways_bar()
        shown = (self.document.blocks[index].text for index, _, _ in self.on_screen())
        self.setAccessibleDescription("\n".join(shown))  # A screen reader has no other way to the text.
        sources, height = self._sources_on_screen(), self.viewport().height()
        deadline = time.monotonic() + _AHEAD_SECONDS
        for _, y, layout in itertools.chain(self.on_screen(_SCREENS_AHEAD), self._screen_above()):
            sources += layout.sources_between(-height - y, _SCREENS_AHEAD * height - y)
            if time.monotonic() > deadline:
                self._look_ahead_soon.start()
                break
        self.assets.want(sources, self.look)

    def _sources_on_screen(self) -> list[Source]:
        height = self.viewport().height()
        return [
            source for _, y, layout in self.on_screen() for source in layout.sources_between(-y, height - y)
        ]

    def _screen_above(self) -> Iterator[tuple[int, float, BlockLayout]]:
        index, y = self._top, -self._into
        while index > 0 and -y < self.viewport().height():
            index -= 1
            y -= self._layout(index).height
            yield index, y, self._layout(index)

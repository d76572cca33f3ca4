"""This module lets the user select a page's text and follow its links, with the mouse or from the keyboard."""

import bisect
import html
import re
import time
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTextBoundaryFinder, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QToolTip

from kbtray.text.inert import without_joiners
from kbtray.ui.common.background import timer
from kbtray.ui.common.typography import as_qt_counts
from kbtray.ui.reader.block_layout import Tint
from kbtray.ui.reader.document import Document, Link, Span
from kbtray.ui.reader.matches import pattern_of
from kbtray.ui.reader.page_view import PageView

_Key, _Boundary = Qt.Key, QTextBoundaryFinder.BoundaryType
_SIDEWAYS = {_Key.Key_Left: -1, _Key.Key_Right: 1}
_LINES = {_Key.Key_Up: -1, _Key.Key_Down: 1}
_PAGES = {_Key.Key_PageUp: -1, _Key.Key_PageDown: 1}
_ENDS = {_Key.Key_Home: -1, _Key.Key_End: 1}
_FAR = 1_000_000  # pixels


class TextView(PageView):
    """A TextView adds a selection to its page. The selection runs from `anchor` to `caret`, in either direction."""

    selection_changed = Signal()
    link_chosen = Signal(object)

    def __init__(self, pixels: int, margin: int) -> None:
        super().__init__(pixels, margin)
        self.anchor = self.caret = 0
        self.has_caret = False  # It is False until the user clicks or moves the caret.
        self.is_dragging = False
        self.words: Sequence[str] = ()  # These are marked wherever they occur, and must be folded.
        self.sought: re.Pattern[str] | None = (
            None  # This is marked instead while the user is finding something.
        )
        self.chosen_position = 0  # where the last link was chosen
        self.is_selection_a_match = False
        self.shows_caret = False
        self._pointer = QPointF()
        self._double_clicked_at = 0.0
        self._drag_again = timer(self, 30, self._drag, repeats=True)
        self._pointed_out = (0, 0)
        self._stop_pointing_soon = timer(self, 1200, self._stop_pointing)
        self.viewport().setMouseTracking(True)

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.anchor, self.caret), max(self.anchor, self.caret)

    def selected_text(self) -> str:
        return without_joiners(self.document.passage(*self.selection))

    def point_out(self, position: int) -> None:
        """Show the user where a link has led: by the caret if they use it, and by a tint that soon goes."""
        if self.shows_caret:
            self.select(position, position)
        self._pointed_out = self.line_around(position)
        self._stop_pointing_soon.start()
        self.viewport().update()

    def select(self, anchor: int, caret: int, *, is_match: bool = False) -> None:
        self.anchor, self.caret, self.has_caret, self.is_selection_a_match = anchor, caret, True, is_match
        self.viewport().update()
        self.selection_changed.emit()

    def show_caret(self) -> None:
        """Take the keyboard, and show the caret from which Shift and the arrows select."""
        self.setFocus()
        if self.anchor == self.caret and not self.shows_caret:
            self._move_caret(_Key.Key_Home, selects=False, by_words=False)

    def clear_selection(self) -> None:
        self.anchor = self.caret = 0
        self.has_caret = self.shows_caret = self.is_selection_a_match = False
        self.viewport().update()
        self.selection_changed.emit()

    def replace_document(self, document: Document) -> None:
        """Show another version of the document, with the same words at the top and the same words selected."""
        old, (top, y) = self.document, self.top_place()
        start, end = self.selection
        moved = document.position_of(old.place_of(start))
        self.anchor, self.caret = self.anchor + moved - start, self.caret + moved - start
        if not document.text.startswith(old.text[start:end], moved):
            self.anchor = self.caret = moved
        self.show_document(document, document.position_of(old.place_of(top)), y)
        self.selection_changed.emit()

    def span_at(self, point: QPointF) -> Span | None:
        """Return the span that is drawn at a point, if there is one."""
        position = self.position_at(point)
        for start, end, span in self.document.spans_between(position - 1, position + 1):
            if any(rect.adjusted(-2, -3, 2, 3).contains(point) for rect in self.rects_of(start, end)):
                return span
        return None

    def tints_of(self, index: int) -> Iterator[Tint]:
        base, length = self.document.starts[index], len(self.document.blocks[index].text)
        pattern = self.sought if self.sought and base >= self.document.body_start else pattern_of(self.words)
        for start, end in self.document.occurrences(pattern, base, base + length):
            yield start - base, end - base, self.look.colour("mark")
        yield self._pointed_out[0] - base, self._pointed_out[1] - base, self.look.colour("mark")
        start, end = self.selection
        yield (
            start - base,
            end - base,
            self.look.colour("current-match" if self.is_selection_a_match else "selected"),
        )

    def paintEvent(self, _: object) -> None:
        with QPainter(self.viewport()) as painter:
            self.paint_blocks(painter)
            if self.shows_caret and self.hasFocus():
                rect = self.caret_rect(self.caret)
                painter.fillRect(
                    QRectF(rect.x() - 1, rect.y() + 3, 2, rect.height() - 6), self.look.colour("accent")
                )

    def viewportEvent(self, event: QEvent) -> bool:
        """Show where a link to the web leads while the pointer rests on it."""
        if isinstance(event, QHelpEvent):
            link = span.link if (span := self.span_at(QPointF(event.pos()))) else None
            tip = f"<qt>{html.escape(link.target[:200])}</qt>" if link and link.kind == "web" else ""
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position, (start, end) = self.position_at(event.position()), self.selection
        self.shows_caret, self._pointer = False, event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            if not start < position < end:
                self.select(position, position)
        elif time.monotonic() - self._double_clicked_at < QApplication.doubleClickInterval() / 1000 and (
            start <= position <= end
        ):
            index = self.document.index_at(position)
            self.select(base := self.document.starts[index], base + len(self.document.blocks[index].text))
        else:
            self.is_dragging = True
            extends = self.has_caret and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.select(self.anchor if extends else position, position)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._double_clicked_at = time.monotonic()
        end = self._next_boundary(self.position_at(event.position()), 1, _Boundary.Word)
        self.select(self._next_boundary(end, -1, _Boundary.Word), end)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self.is_dragging:
            self._drag_again.start()
            self.select(self.anchor, self.position_at(self._pointer))
        else:
            is_on_link = (span := self.span_at(self._pointer)) and span.link
            self.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if is_on_link else Qt.CursorShape.IBeamCursor
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self.is_dragging:
            return
        self.is_dragging = False
        self._drag_again.stop()
        if self.anchor == self.caret and (span := self.span_at(event.position())) and span.link:
            self.chosen_position = self.caret
            self.clear_selection()
            self.link_chosen.emit(span.link)
        else:
            self.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held = _Key(event.key()), event.modifiers()
        selects = bool(held & Qt.KeyboardModifier.ShiftModifier)
        by_words = bool(held & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier))
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.select(self.document.body_start, len(self.document.text))
        elif key == _Key.Key_Escape and (self.shows_caret or self.anchor != self.caret):
            self.clear_selection()
        elif key in (_Key.Key_Return, _Key.Key_Enter) and not by_words and (link := self._link_at_caret()):
            self.chosen_position = self.caret
            self.link_chosen.emit(link)
        elif key in _SIDEWAYS or (key in _LINES | _ENDS and (selects or self.shows_caret)):
            self._move_caret(key, selects=selects, by_words=by_words)
        elif key in _LINES and not by_words:
            self.scroll_by(_LINES[key] * self.look.pixels * 3.5)
        elif key in _PAGES:
            self.scroll_pages(_PAGES[key])
        elif key in _ENDS:
            self.scroll_to_end(_ENDS[key])
        else:
            event.ignore()

    def _stop_pointing(self) -> None:
        self._pointed_out = (0, 0)
        self.viewport().update()

    def _drag(self) -> None:
        """Scroll on while the pointer is held above or below the text."""
        if beyond := min(self._pointer.y(), 0) + max(self._pointer.y() - self.viewport().height(), 0):
            self.scroll_by(beyond)
            self.select(self.anchor, self.position_at(self._pointer))

    def _link_at_caret(self) -> Link | None:
        spans = self.document.spans_between(self.caret, self.caret + 1) if self.shows_caret else ()
        return next((span.link for _, _, span in spans), None)

    def _move_caret(self, key: Qt.Key, *, selects: bool, by_words: bool) -> None:
        height, rect = self.viewport().height(), self.caret_rect(self.caret)
        if not self.has_caret or (self.anchor == self.caret and not 0 < rect.center().y() < height):
            # The caret starts at the first whole line of the note's text that is on the screen.
            first_line = self.position_at(QPointF(-_FAR, self.look.pixels * 1.5))
            self.anchor = self.caret = max(first_line, self.document.body_start)
            rect = self.caret_rect(self.caret)
            if not selects:
                key, by_words = _Key.Key_Home, False
        if key in _SIDEWAYS and not selects and self.anchor != self.caret:
            target = self.selection[_SIDEWAYS[key] > 0]
        elif key in _SIDEWAYS:
            target = self._next_boundary(
                self.caret, _SIDEWAYS[key], _Boundary.Word if by_words else _Boundary.Grapheme
            )
        elif key in _LINES:
            target = self._on_next_line(rect, _LINES[key])
        elif by_words:
            target = len(self.document.text) if _ENDS[key] > 0 else self.document.body_start
        else:
            target = self.line_around(self.caret)[_ENDS[key] > 0]
        self.shows_caret = True
        rect = self.caret_rect(target)
        if abs(rect.top()) > 2 * height:
            self.reveal(target)
        elif beyond := min(rect.top() - 8, 0) + max(rect.bottom() + 48 - height, 0):
            self.scroll_by(beyond)
        self.reveal_sideways(target)
        self.select(self.anchor if selects else target, target)

    def _on_next_line(self, caret: QRectF, direction: int) -> int:
        """Return the position above or below the caret, passing over the gaps between blocks."""
        y = caret.bottom() if direction > 0 else caret.top()
        for distance in range(2, 8 * self.look.pixels, 6):
            position = self.position_at(QPointF(caret.x(), y + direction * distance))
            if (self.caret_rect(position).top() - caret.top()) * direction > 0:
                return position
        return self.line_around(self.caret)[direction > 0]

    def _next_boundary(self, position: int, direction: int, kind: QTextBoundaryFinder.BoundaryType) -> int:
        """Return the edge of the next character or word, in either direction."""
        start, text = max(0, position - 200), self.document.text
        near = text[start : position + 200]
        finder = QTextBoundaryFinder(kind, near)
        finder.setPosition(len(as_qt_counts(near[: position - start])))
        found = finder.toNextBoundary() if direction > 0 else finder.toPreviousBoundary()
        if found < 0:
            return position
        return start + bisect.bisect_left(
            range(len(near)), found, key=lambda at: len(as_qt_counts(near[:at]))
        )

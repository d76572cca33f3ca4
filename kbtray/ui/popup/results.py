"""This module lists notes, for the popup's results and for the review window."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from kbtray.core.addresses import site_of
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.ui.common.theme import colours
from kbtray.ui.popup.marks import marked_spans

_ROW_HEIGHT = 76
Index = QModelIndex | QPersistentModelIndex


def _status_name(status: str) -> str:
    return {"pending": tr("Fetching"), "failed": tr("Failed"), "review": tr("In review")}.get(status, "")


def describe(hit: Hit) -> str:
    """Return a line that says where and when a note came from, and its status if that is unusual."""
    try:
        day = time.strftime("%Y-%m-%d", time.localtime(hit.time))
    except (OverflowError, OSError, ValueError):
        day = ""
    origin = site_of(hit.source) or (hit.path.rpartition("/")[0] if not hit.kind else "")
    return "  ·  ".join(filter(None, [_status_name(hit.status), origin, day]))


class ResultList(QListView):
    """A ResultList shows hits with the query's words marked. It takes no focus, so its window moves the selection."""

    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hits: Sequence[Hit] = ()
        self.words: Sequence[str] = ()
        self._titles = QStringListModel(self)  # These are for screen readers.
        self.setObjectName("results")
        self.setModel(self._titles)
        self.setItemDelegate(_RowPainter(self))
        self.setUniformItemSizes(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setViewportMargins(0, 6, 0, 6)
        self.selectionModel().currentChanged.connect(self.selection_changed)

    @property
    def selected(self) -> Hit | None:
        return self.hits[self.row] if 0 <= self.row < len(self.hits) else None

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def show_hits(self, hits: Sequence[Hit], words: Sequence[str], row: int = 0) -> None:
        """Replace the list, mark `words` in it, and select a row."""
        self.hits, self.words = hits, words
        self._titles.setStringList([hit.title for hit in hits])
        self.select(row)
        if not hits:
            self.selection_changed.emit()

    def showEvent(self, _: object) -> None:
        self.setAccessibleName(tr("Notes"))

    def select(self, row: int) -> None:
        """Select this row, or the nearest one that exists."""
        self.setCurrentIndex(self._titles.index(max(0, min(row, len(self.hits) - 1))))


class _RowPainter(QStyledItemDelegate):
    """The _RowPainter draws a hit as three lines: its title, its snippet and where it came from."""

    def __init__(self, view: ResultList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hit, words, theme = self._view.hits[index.row()], self._view.words, colours()
        box = option.rect.adjusted(8, 2, -4, -2)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.selection))
            painter.drawRoundedRect(box, 8, 8)
        inner = box.adjusted(10, 0, -10, 0)

        def draw(text: str, font: QFont, colour: str, marked: Sequence[str], baseline: int) -> None:
            text = QFontMetrics(font).elidedText(text[:90], Qt.TextElideMode.ElideRight, inner.width())
            layout = QTextLayout(text, font)
            layout.setFormats([_mark(start, length) for start, length in marked_spans(text, marked)])
            layout.beginLayout()
            only_line = layout.createLine()
            layout.endLayout()
            painter.setPen(QColor(colour))
            layout.draw(painter, QPointF(inner.left(), inner.top() + baseline - only_line.ascent()))

        heading = hit.heading.rpartition(" › ")[2]
        place = describe(hit) + (f"  ·  {heading}" if heading and heading != hit.title else "")
        draw(hit.title, self._font(14, QFont.Weight.DemiBold), theme.text, words, baseline=22)
        draw(hit.snippet, self._font(12), theme.text, words, baseline=42)
        draw(place, self._font(11), theme.danger if hit.status == "failed" else theme.muted, (), baseline=61)

    def _font(self, pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
        font = QFont(self._view.font())
        font.setPixelSize(pixels)
        font.setWeight(weight)
        return font


def _mark(start: int, length: int) -> QTextLayout.FormatRange:
    style = QTextCharFormat()
    style.setBackground(QColor(colours().mark))
    span = QTextLayout.FormatRange()
    span.start, span.length, span.format = start, length, style
    return span

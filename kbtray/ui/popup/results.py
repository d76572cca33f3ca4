"""The list of results."""

import time
from collections.abc import Sequence

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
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
    """Where and when it came from."""
    try:
        day = time.strftime("%Y-%m-%d", time.localtime(hit.time))
    except (OverflowError, OSError, ValueError):
        day = ""
    origin = site_of(hit.source) or (hit.path.rpartition("/")[0] if not hit.kind else "")
    return "  ·  ".join(filter(None, [_status_name(hit.status), origin, day]))


class ResultList(QListView):
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hits: Sequence[Hit] = ()
        self.words: Sequence[str] = ()
        self._titles = QStringListModel(self)  # what a screen reader hears
        self.setObjectName("results")
        self.setModel(self._titles)
        self.setItemDelegate(_Row(self))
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
        self.hits, self.words = hits, words
        self._titles.setStringList([hit.title for hit in hits])
        self.select(row)
        if not hits:
            self.selection_changed.emit()

    def showEvent(self, _: object) -> None:
        self.setAccessibleName(tr("Notes"))

    def select(self, row: int) -> None:
        self.setCurrentIndex(self._titles.index(max(0, min(row, len(self.hits) - 1))))


class _Row(QStyledItemDelegate):
    def __init__(self, view: ResultList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hit, theme = self._view.hits[index.row()], colours()
        box = option.rect.adjusted(8, 2, -4, -2)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.selection))
            painter.drawRoundedRect(box, 8, 8)
        text, words = box.adjusted(10, 0, -10, 0), self._view.words
        heading = hit.heading.rpartition(" › ")[2]
        place = describe(hit) + (f"  ·  {heading}" if heading and heading != hit.title else "")
        self._draw(painter, text, 22, hit.title, 14, theme.text, words, bold=True)
        self._draw(painter, text, 42, hit.snippet, 12, theme.text, words)
        self._draw(painter, text, 61, place, 11, theme.danger if hit.status == "failed" else theme.muted, ())

    def _draw(
        self,
        painter: QPainter,
        box: QRect,
        baseline: int,
        text: str,
        size: int,
        colour: str,
        words: Sequence[str],
        *,
        bold: bool = False,
    ) -> None:
        font = QFont(self._view.font())
        font.setPixelSize(size)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        text = QFontMetrics(font).elidedText(text[:90], Qt.TextElideMode.ElideRight, box.width())
        layout = QTextLayout(text, font)
        layout.setFormats([_mark(start, length) for start, length in marked_spans(text, words)])
        layout.beginLayout()
        only_line = layout.createLine()
        layout.endLayout()
        painter.setPen(QColor(colour))
        layout.draw(painter, QPointF(box.left(), box.top() + baseline - only_line.ascent()))


def _mark(start: int, length: int) -> QTextLayout.FormatRange:
    style = QTextCharFormat()
    style.setBackground(QColor(colours().mark))
    span = QTextLayout.FormatRange()
    span.start, span.length, span.format = start, length, style
    return span

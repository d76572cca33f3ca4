"""This module lists the headings of the note that is being read."""

import bisect
from dataclasses import asdict

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListView

from kbtray.core.i18n import tr
from kbtray.ui.reader.document import INSET, Document
from kbtray.ui.reader.text_view import TextView

_WIDTH = 184
_STYLE = """
QListView {{ border: none; border-left: 1px solid {line}; padding: 14px 8px; outline: none; color: {muted}; }}
QListView::item {{ padding: 5px 6px; border-radius: 6px; }}
QListView::item:hover {{ background: {surface}; }}
QListView::item:selected {{ background: {selection}; color: {text}; }}
QListView::item:selected:focus {{ color: {accent}; }}
"""
_MOVING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End)


class _FixedTitles(QStringListModel):
    """_FixedTitles cannot be edited. Otherwise Qt would give the outline's keys to the input method."""

    def flags(self, index: QModelIndex | QPersistentModelIndex) -> Qt.ItemFlag:
        return super().flags(index) & ~Qt.ItemFlag.ItemIsEditable


class Outline(QListView):
    """The Outline jumps to the heading that is chosen in it, and otherwise marks the one that is being read."""

    jumped = Signal()

    def __init__(self, view: TextView) -> None:
        super().__init__()
        self._view = view
        self._listed: Document | None = None
        self._is_jumping = False
        self._titles = _FixedTitles(self)
        self.setAccessibleName(tr("Outline"))
        self.setModel(self._titles)
        self.setFixedWidth(_WIDTH)
        self.setUniformItemSizes(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._jump)
        view.scrolled.connect(self._follow)
        self.hide()

    def toggle(self) -> None:
        if self.hasFocus():
            self._view.setFocus()
        self.setVisible(self.isHidden())
        if not self.isHidden():
            self._follow()
            self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVING_KEYS:
            super().keyPressEvent(event)
            self._jump(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._jump(self.currentIndex())
            self._view.setFocus()
        elif event.key() == Qt.Key.Key_Escape:
            self.toggle()
        else:
            event.ignore()

    def _jump(self, row: QModelIndex) -> None:
        document = self._view.document
        if 0 <= row.row() <= len(document.headings):
            self._is_jumping = True
            position = document.starts[document.headings[row.row() - 1]] if row.row() else 0
            self._view.jump_to(position, self._view.look.pixels if position else self._view.height())
            self._is_jumping = False
            self.jumped.emit()

    def _follow(self) -> None:
        if self.isHidden() or self._is_jumping:
            return
        view, document = self._view, self._view.document
        if (style := _STYLE.format_map(asdict(view.look.theme))) != self.styleSheet():
            self.setStyleSheet(style)
        if document is not self._listed:
            self._listed = document
            self._titles.setStringList(_entries(document))
        position = view.pinned_position or view.position_at(QPointF(0, view.look.pixels * 4))
        self.setCurrentIndex(
            self._titles.index(bisect.bisect_right(document.headings, document.index_at(position)))
        )


def _entries(document: Document) -> list[str]:
    """Return an entry for the start of the note, and one for each heading, indented by its level."""
    headings = [document.blocks[index] for index in document.headings]
    levels = sorted({heading.level for heading in headings})
    titles = ("\N{EM SPACE}" * levels.index(each.level) + " ".join(each.text.split()) for each in headings)
    return [tr("Beginning"), *(title.replace(INSET, "…") for title in titles)]

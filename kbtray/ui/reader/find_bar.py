"""This module finds text in the note that is being read."""

import bisect
import itertools
import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from kbtray.core.i18n import tr
from kbtray.text.folding import fold
from kbtray.ui.common.widgets import IconButton, Label, column, divider, row
from kbtray.ui.reader.text_view import TextView

_MOST_MATCHES = 9999


class FindBar(QWidget):
    """The FindBar selects one match at a time. It stays selected when the bar closes, ready to be highlighted."""

    def __init__(self, view: TextView) -> None:
        super().__init__()
        self._view = view
        self._matches: list[tuple[int, int]] = []
        self._field = QLineEdit(placeholderText=tr("Find in this note"), maxLength=1000)
        self._field.setAccessibleName(tr("Find in this note"))
        self._field.textChanged.connect(lambda: self.step(0))
        self._count = Label(role="hint", wraps=False)
        buttons = [
            IconButton("previous", tr("Previous match"), "Shift+F3", lambda: self.step(-1)),
            IconButton("next", tr("Next match"), "F3", lambda: self.step(1)),
            IconButton("close", tr("Close"), "Esc", self.dismiss),
        ]
        controls = row(
            self._field, self._count, row(*buttons, spacing=0), margins=(16, 6, 10, 6), grow=[self._field]
        )
        self.setLayout(column(controls, divider()))
        self.hide()

    def open(self) -> None:
        start, end = self._view.selection
        self.show()
        if 0 < end - start < 100 and not self._view.is_selection_a_match:
            self._field.setText(self._view.document.text[start:end].replace("\n", " "))
        self._field.setFocus()
        self._field.selectAll()
        self.step(0)

    def dismiss(self) -> None:
        if self._field.hasFocus():
            self._view.setFocus()
        self.hide()
        self._view.sought = None
        self._view.select(self._view.anchor, self._view.caret)

    def step(self, direction: int) -> None:
        """Select the next match (1), the previous one (-1), or the first from the current place (0)."""
        view = self._view
        self.show()
        self.refresh()
        if not self._matches:
            view.clear_selection()
            return
        origin = view.selection[0] if view.has_caret else view.first_line()[0]
        index = bisect.bisect_left(self._matches, (origin, 0))
        if direction < 0 or view.selection in self._matches[index : index + 1]:
            index += direction
        start, end = self._matches[index % len(self._matches)]
        view.reveal(start)
        view.select(start, end, is_match=True)
        self._show_count()

    def refresh(self) -> None:
        """Count the matches again, without moving."""
        view, text = self._view, self._field.text()
        view.sought = re.compile(re.escape(fold(text))) if text.strip() and not self.isHidden() else None
        found = view.document.occurrences(view.sought, view.document.body_start, len(view.document.text))
        self._matches = list(itertools.islice(found, _MOST_MATCHES))
        view.viewport().update()
        self._show_count()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Up:
            self.step(-1)
        else:
            event.ignore()

    def _show_count(self) -> None:
        total = f"{len(self._matches)}{'+' if len(self._matches) == _MOST_MATCHES else ''}"
        if self._view.selection in self._matches:
            self._count.setText(f"{self._matches.index(self._view.selection) + 1} / {total}")
        elif self._matches:
            self._count.setText(f"– / {total}")
        else:
            self._count.setText(tr("No matches") if self._view.sought else "")

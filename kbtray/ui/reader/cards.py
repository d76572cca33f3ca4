"""This module holds the two cards that float beside a passage: its actions, and the field for a comment."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QFrame, QGraphicsDropShadowEffect, QPlainTextEdit, QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.background import ignore
from kbtray.ui.common.commands import Command, pressed_keys
from kbtray.ui.common.widgets import KeyButton, column, replace_widgets, row

_GAP = 6


class _Card(QFrame):
    """A _Card floats over a page."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page
        self.setObjectName("card")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        shadow = QGraphicsDropShadowEffect(self, blurRadius=18, color=QColor(0, 0, 0, 50))
        shadow.setOffset(0, 3)
        self.setGraphicsEffect(shadow)
        self.hide()

    def show_beside(self, line: QRectF) -> None:
        """Show the card below a part of a line, or above it if there is no room, and never outside the page."""
        size, page = self.sizeHint(), self._page.size()
        top = line.bottom() + _GAP
        if top + size.height() > page.height() - _GAP:
            top = min(line.top(), page.height()) - _GAP - size.height()
        left = min(line.center().x() - size.width() / 2, page.width() - size.width() - 3 * _GAP)
        self.setGeometry(round(max(_GAP, left)), round(max(_GAP, top)), size.width(), size.height())
        self.show()


class Bubble(_Card):
    """The Bubble offers the mouse what can be done with a selection or a highlight, and teaches the keys for it."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._offered: list[tuple[str, str]] = []
        self._buttons = row(spacing=0, margins=(5, 3, 5, 3))
        self.setLayout(self._buttons)

    def offer(self, commands: Sequence[Command], line: QRectF) -> None:
        if (offered := [(command.label, command.keys) for command in commands]) != self._offered:
            self._offered = offered
            buttons = [KeyButton(each.label, each.keys, each.run or ignore) for each in commands]
            replace_widgets(self._buttons, *buttons)
            for button in buttons:
                button.show()
        self.show_beside(line)


class CommentPrompt(_Card):
    """The CommentPrompt asks for a comment. What was typed is dropped only if the user cancels."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._save: Callable[[str], object] = ignore
        self._field = QPlainTextEdit(placeholderText=tr("Your comment"), tabChangesFocus=True)
        self._field.setAccessibleName(tr("Your comment"))
        self._field.setObjectName("prompt")
        self._field.setFixedSize(340, 76)
        self._field.installEventFilter(self)
        buttons = row(
            None, KeyButton(tr("Cancel"), "Esc", self._close), KeyButton(tr("Save"), "Return", self._accept)
        )
        self.setLayout(column(self._field, buttons, spacing=2, margins=(10, 8, 6, 6)))

    def ask(self, comment: str, line: QRectF, save: Callable[[str], object]) -> None:
        self.finish()
        self._save = save
        self._field.setPlainText(comment)
        self._field.moveCursor(self._field.textCursor().MoveOperation.End)
        self._field.document().setModified(False)
        self.show_beside(line)
        self._field.setFocus()

    def finish(self) -> None:
        """Close the prompt because the user has gone on to something else, and save anything that they typed."""
        if not self.isHidden():
            self._accept() if self._field.document().isModified() else self._close()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        action = {"Return": self._accept, "Ctrl+Return": self._accept, "Esc": self._close}.get(
            pressed_keys(event)
        )
        if action:
            action()
        return action is not None

    def keyPressEvent(self, _: QKeyEvent) -> None:
        """Keep the window from acting on a key that was meant for the comment."""

    def _accept(self) -> None:
        self._close()
        self._save(self._field.toPlainText().strip())

    def _close(self) -> None:
        if self._field.hasFocus():
            self._page.setFocus()
        self.hide()

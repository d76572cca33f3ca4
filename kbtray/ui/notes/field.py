"""This module holds the text field that lets a window be driven by the keyboard while the user types."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from kbtray.ui.common.commands import pressed_keys


class TextField(QLineEdit):
    """A TextField offers each key to `on_keys` first, except while an input method is composing.

    `on_keys` is given text such as "Ctrl+Return", and returns whether it has used the key.
    """

    focused = Signal()

    def __init__(self, name: str, on_keys: Callable[[str], bool]) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAcceptDrops(False)  # Drops are for the window, which saves them.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._on_keys = on_keys
        self._is_composing = False

    def describe(self, name: str, hint: str = "") -> None:
        """Set the name that a screen reader says, and the hint that the empty field shows."""
        self.setAccessibleName(name)
        self.setPlaceholderText(hint or name)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._is_composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit()

    def focusNextPrevChild(self, _: bool) -> bool:
        return False  # Tab must reach `keyPressEvent` like any other key.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_composing or not self._on_keys(pressed_keys(event)):
            super().keyPressEvent(event)

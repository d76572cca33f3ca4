"""This module holds the text field that lets a window be driven by the keyboard while the user types."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from kbtray.ui.common.commands import pressed_keys
from kbtray.ui.notes.held_keys import held_keys

# If one of these is held down, it must not go on to act on notes that the user has not seen.
_NOT_REPEATED = re.compile(r".*(?:Return|Esc|F\d+)|Ctrl\+(?:Shift\+)?[A-Z]")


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

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        held_keys.note_release(event)
        super().keyReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = pressed_keys(event)
        if held_keys.is_repeat(event) and _NOT_REPEATED.fullmatch(keys):
            return
        if self._is_composing or not self._on_keys(keys):
            super().keyPressEvent(event)

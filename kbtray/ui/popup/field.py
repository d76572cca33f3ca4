"""A text field that offers each key to its window first, except while an input method is composing."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from kbtray.ui.common.commands import pressed_keys


class TextField(QLineEdit):
    def __init__(self, name: str, on_keys: Callable[[str], bool]) -> None:
        """`on_keys` is given text such as "Ctrl+Return", and says whether it took it."""
        super().__init__()
        self.setObjectName(name)
        self.setAcceptDrops(False)  # the window takes them
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._on_keys = on_keys
        self._is_composing = False

    def describe(self, name: str, hint: str = "") -> None:
        self.setAccessibleName(name)
        self.setPlaceholderText(hint or name)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._is_composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def focusNextPrevChild(self, _: bool) -> bool:
        return False  # Tab is a key like any other

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_composing or not self._on_keys(pressed_keys(event)):
            super().keyPressEvent(event)

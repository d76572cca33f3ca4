"""Focus through Qt alone. That is all that Wayland allows, and its compositors return focus themselves."""

import os

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget


class Focus(QObject):
    """A back end supplies `_current`, `_insist` and `_return_to`, and names a focus holder by a number."""

    def __init__(self) -> None:
        super().__init__()
        self._previous = 0
        self._user_left = False

    def take(self, window: QWidget, activation_token: str = "") -> None:
        """Show `window` and give it the keyboard. The token is a second launch's XDG_ACTIVATION_TOKEN."""
        if not (window.isVisible() and window.isActiveWindow()):
            self._previous = self._current()
        self._user_left = False
        window.installEventFilter(self)
        if activation_token and QGuiApplication.platformName().startswith("wayland"):
            # Qt reads and removes it. `putenv` keeps it out of `os.environ`, and so from other programs.
            os.putenv("XDG_ACTIVATION_TOKEN", activation_token)
        # Otherwise macOS hides a Tool window for as long as the app is not active.
        window.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.show()
        window.raise_()
        window.activateWindow()
        self._insist(window)

    def give_back(self) -> None:
        """Call after hiding the window. Does nothing if the user has already gone elsewhere."""
        previous, self._previous = self._previous, 0
        if previous and not self._user_left:
            self._return_to(previous)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        changes = (QEvent.Type.WindowActivate, QEvent.Type.WindowDeactivate)
        # Hiding deactivates too, at a moment when the window counts as both hidden and visible.
        if event.type() in changes and isinstance(watched, QWidget) and not watched.isHidden():
            self._user_left = event.type() == QEvent.Type.WindowDeactivate
        return False

    def _current(self) -> int:
        return 0

    def _insist(self, window: QWidget) -> None:
        pass

    def _return_to(self, previous: int) -> None:
        pass

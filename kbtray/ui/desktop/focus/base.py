"""This module moves the focus through Qt alone. Wayland allows no more, and its compositors return focus themselves."""

import os

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget


class Focus(QObject):
    """A Focus gives a window the keyboard, and remembers who had it before.

    A back end overrides `_focus_holder`, `_force_focus` and `_return_to`.
    """

    def __init__(self) -> None:
        super().__init__()
        self._previous = 0
        self._user_left = False

    def take(self, window: QWidget, activation_token: str = "") -> None:
        """Show `window` and give it the keyboard. The token is a second launch's XDG_ACTIVATION_TOKEN."""
        if not (window.isVisible() and window.isActiveWindow()):
            self._previous = self._focus_holder()
        self._user_left = False
        window.installEventFilter(self)
        if activation_token and QGuiApplication.platformName().startswith("wayland"):
            # Qt reads this variable and removes it. `putenv` bypasses `os.environ`, so no child inherits it.
            os.putenv("XDG_ACTIVATION_TOKEN", activation_token)
        # WORKAROUND: Without this, macOS hides a Tool window for as long as the app is not active.
        window.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.show()
        window.raise_()
        window.activateWindow()
        self._force_focus(window)

    def give_back(self) -> None:
        """Return the focus to its previous holder, unless the user has gone elsewhere. Call this after hiding."""
        previous, self._previous = self._previous, 0
        if previous and not self._user_left:
            self._return_to(previous)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        changes = (QEvent.Type.WindowActivate, QEvent.Type.WindowDeactivate)
        # Hiding a window deactivates it too. At that moment `isVisible` is still true, so `isHidden` is asked.
        if event.type() in changes and isinstance(watched, QWidget) and not watched.isHidden():
            self._user_left = event.type() == QEvent.Type.WindowDeactivate
        return False

    def _focus_holder(self) -> int:
        """Return the system's number for the window or process that has the focus, or 0."""
        return 0

    def _force_focus(self, window: QWidget) -> None:
        """Activate the window by the system's own means, since Qt's request may be refused."""

    def _return_to(self, previous: int) -> None:
        """Activate a window or process that `_focus_holder` named."""

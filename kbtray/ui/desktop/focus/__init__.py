"""Bringing the popup to the front, and going back to where the user was."""

import ctypes
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a second launch imports this module, and must not wait for Qt
    from kbtray.ui.desktop.focus.base import Focus

__all__ = ["allow_foreground", "open_focus"]

_ANY_PROCESS = -1


def allow_foreground() -> None:
    """Let the running app come to the front. A second launch calls this before asking for the popup."""
    if sys.platform == "win32":
        ctypes.WinDLL("user32").AllowSetForegroundWindow(_ANY_PROCESS)


def open_focus() -> "Focus":
    from PySide6.QtGui import QGuiApplication

    from kbtray.ui.desktop.focus.base import Focus

    platform = QGuiApplication.platformName()
    if sys.platform == "win32" and platform == "windows":
        from kbtray.ui.desktop.focus.windows import WindowsFocus

        return WindowsFocus()
    if platform == "cocoa":
        from kbtray.ui.desktop.focus.macos import MacFocus

        return MacFocus()
    if platform == "xcb":
        from kbtray.ui.desktop.focus.x11 import X11Focus

        return X11Focus()
    return Focus()

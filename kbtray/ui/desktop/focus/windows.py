"""This module moves the focus on Windows."""

import ctypes
import sys
from ctypes import wintypes

from PySide6.QtWidgets import QWidget

from kbtray.ui.desktop.focus.base import Focus

assert sys.platform == "win32"

_user32 = ctypes.WinDLL("user32")
_user32.GetForegroundWindow.restype = wintypes.HWND
_user32.SetForegroundWindow.argtypes = (wintypes.HWND,)


class WindowsFocus(Focus):
    """A WindowsFocus asks for the foreground, which is granted after a hotkey, a tray click or `allow_foreground`."""

    def _focus_holder(self) -> int:
        return _user32.GetForegroundWindow() or 0

    def _force_focus(self, window: QWidget) -> None:
        _user32.SetForegroundWindow(window.winId())

    def _return_to(self, previous: int) -> None:
        _user32.SetForegroundWindow(previous)

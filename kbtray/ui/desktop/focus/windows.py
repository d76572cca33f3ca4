"""Windows grants the foreground after a hotkey, a click on the tray, or `allow_foreground`."""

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
    def _current(self) -> int:
        return _user32.GetForegroundWindow() or 0

    def _insist(self, window: QWidget) -> None:
        _user32.SetForegroundWindow(window.winId())

    def _return_to(self, previous: int) -> None:
        _user32.SetForegroundWindow(previous)

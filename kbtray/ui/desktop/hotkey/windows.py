"""This module registers a hotkey on Windows."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import wintypes
from typing import Any

from PySide6.QtWidgets import QWidget

from kbtray.core.key_combinations import FUNCTION_KEYS, PUNCTUATION
from kbtray.ui.desktop.hotkey.base import Hotkey

assert sys.platform == "win32"

_FLAGS = {"Alt": 0x1, "Ctrl": 0x2, "Shift": 0x4, "Meta": 0x8}
_MOD_NOREPEAT = 0x4000
_VK_F1 = 0x70
_WM_HOTKEY = 0x0312
_ERROR_HOTKEY_ALREADY_REGISTERED = 1409
_ID = 1

_user32 = ctypes.WinDLL("user32", use_last_error=True)
_user32.RegisterHotKey.argtypes = (wintypes.HWND, ctypes.c_int, wintypes.UINT, wintypes.UINT)
_user32.UnregisterHotKey.argtypes = (wintypes.HWND, ctypes.c_int)
_user32.VkKeyScanW.argtypes = (wintypes.WCHAR,)
_user32.VkKeyScanW.restype = ctypes.c_short


class _Receiver(QWidget):
    def __init__(self, on_press: Callable[[], None]) -> None:
        super().__init__()
        self._on_press = on_press

    def nativeEvent(self, event_type: Any, message: int) -> tuple[bool, int]:
        pressed = wintypes.MSG.from_address(int(message)).message == _WM_HOTKEY
        if pressed:
            # This is called at once, as Windows lets a program take the foreground while it handles its hotkey.
            self._on_press()
        return pressed, 0


class WindowsHotkey(Hotkey):
    """A WindowsHotkey uses RegisterHotKey, with a hidden window to receive its message."""

    def _register(self) -> None:
        self._receiver = _Receiver(self._on_press)
        flags = sum(_FLAGS[name] for name in self.keys.modifiers) | _MOD_NOREPEAT
        if not _user32.RegisterHotKey(self._receiver.winId(), _ID, flags, self._virtual_key()):
            code = ctypes.get_last_error()
            raise self._taken() if code == _ERROR_HOTKEY_ALREADY_REGISTERED else self._refused(code)

    def _unregister(self) -> None:
        _user32.UnregisterHotKey(self._receiver.winId(), _ID)
        self._receiver.deleteLater()

    def _virtual_key(self) -> int:
        key = self.keys.key
        if key in FUNCTION_KEYS:
            return _VK_F1 + FUNCTION_KEYS.index(key)
        if key not in PUNCTUATION:
            return ord(" " if key == "Space" else key)
        scan: int = _user32.VkKeyScanW(key)
        if scan == -1:
            raise self._not_on_keyboard()
        return scan & 0xFF

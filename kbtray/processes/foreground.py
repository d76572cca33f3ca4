"""This module lets one process bring another's window to the front, which Windows otherwise refuses."""

import ctypes
import sys

_ANY_PROCESS = -1


def allow_foreground() -> None:
    """Let the running tray come to the front. Call this before asking it for a window."""
    if sys.platform == "win32":
        ctypes.WinDLL("user32").AllowSetForegroundWindow(_ANY_PROCESS)

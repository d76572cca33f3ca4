"""This package watches, reads and sets the clipboard. Use it from the GUI thread.

Nothing here writes to the log, because the clipboard may hold anything.
"""

import os
import sys

from PySide6.QtGui import QGuiApplication

from kbtray.core.loading import load
from kbtray.ui.desktop.clipboard.base import Clip, Clipboard
from kbtray.ui.desktop.session import on_wayland

__all__ = ["Clip", "Clipboard", "open_clipboard"]


def open_clipboard() -> Clipboard:
    """Return the back end for this desktop."""
    backend: type[Clipboard] = load(_backend_name())
    return backend()


def _backend_name() -> str:
    platform = QGuiApplication.platformName()
    desktops = os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":")
    if platform == "windows":
        return "kbtray.ui.desktop.clipboard.windows:WindowsClipboard"
    if sys.platform == "darwin":
        return "kbtray.ui.desktop.clipboard.macos:MacClipboard"
    if on_wayland() and "GNOME" in desktops and os.environ.get("DISPLAY"):
        return "kbtray.ui.desktop.clipboard.wayland:GnomeClipboard"
    if on_wayland():
        return "kbtray.ui.desktop.clipboard.wayland:DataControlClipboard"
    if platform == "xcb":
        return "kbtray.ui.desktop.clipboard.x11:X11Clipboard"
    return "kbtray.ui.desktop.clipboard.plain:PlainClipboard"

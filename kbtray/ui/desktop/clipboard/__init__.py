"""Watching, reading and setting the clipboard. Use it from the GUI thread. Nothing here logs."""

import sys

from PySide6.QtGui import QGuiApplication

from kbtray.ui.desktop.clipboard.base import Clip, Clipboard
from kbtray.ui.desktop.session import on_wayland

__all__ = ["Clip", "Clipboard", "open_clipboard"]


def open_clipboard() -> Clipboard:
    platform = QGuiApplication.platformName()
    if sys.platform == "win32" and platform == "windows":
        from kbtray.ui.desktop.clipboard.windows import WindowsClipboard

        return WindowsClipboard()
    if sys.platform == "darwin":
        from kbtray.ui.desktop.clipboard.macos import MacClipboard

        return MacClipboard()
    if on_wayland():
        from kbtray.ui.desktop.clipboard.wayland import open_wayland_clipboard

        return open_wayland_clipboard()
    if platform == "xcb":
        from kbtray.ui.desktop.clipboard.x11 import X11Clipboard

        return X11Clipboard()
    from kbtray.ui.desktop.clipboard.plain import PlainClipboard

    return PlainClipboard()

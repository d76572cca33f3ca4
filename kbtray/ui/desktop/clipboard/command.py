"""This module reads the clipboard for a command, which has no window and no event loop."""

from PySide6.QtGui import QGuiApplication

from kbtray.ui.desktop.clipboard import Clip, open_clipboard
from kbtray.ui.desktop.clipboard.plain import paste_without_qt
from kbtray.ui.desktop.session import has_display, prepare_qt


def paste() -> Clip:
    """Return the clipboard's content. Qt is asked first, as pyperclip sees neither rich content nor secrets' marks."""
    if has_display():
        prepare_qt()
        qt = QGuiApplication(["kbtray"])
        try:
            clip = open_clipboard().read()
        finally:
            qt.shutdown()
        if clip.html or clip.image_png or clip.files:
            return clip
    return Clip(paste_without_qt())

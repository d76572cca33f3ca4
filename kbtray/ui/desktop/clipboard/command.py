"""The clipboard for a command, which has no window and no event loop."""

from PySide6.QtGui import QGuiApplication

from kbtray.ui.desktop.clipboard import base, open_clipboard
from kbtray.ui.desktop.clipboard.plain import paste_without_qt
from kbtray.ui.desktop.session import has_display, prepare_qt


def paste() -> str:
    # pyperclip cannot see a password manager's marker, so the system is asked first.
    if has_display():
        prepare_qt()
        qt = QGuiApplication(["kbtray"])
        is_secret = open_clipboard().holds_secret()
        qt.shutdown()
        if is_secret:
            raise base.secret_error()
    return paste_without_qt()

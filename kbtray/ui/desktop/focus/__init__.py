"""This package brings the popup to the front, and afterwards returns the user to the previous window."""

from typing import TYPE_CHECKING

from kbtray.core.loading import import_lock, load

if TYPE_CHECKING:
    from kbtray.ui.desktop.focus.base import Focus

_BY_QT_PLATFORM = {
    "windows": "kbtray.ui.desktop.focus.windows:WindowsFocus",
    "cocoa": "kbtray.ui.desktop.focus.macos:MacFocus",
    "xcb": "kbtray.ui.desktop.focus.x11:X11Focus",
}
_QT_ALONE = "kbtray.ui.desktop.focus.base:Focus"


def open_focus() -> "Focus":
    """Return the back end for the platform that Qt is running on."""
    with import_lock:  # A second launch imports this module, and must not wait for Qt.
        from PySide6.QtGui import QGuiApplication  # noqa: PLC0415

    backend: type[Focus] = load(_BY_QT_PLATFORM.get(QGuiApplication.platformName(), _QT_ALONE))
    return backend()

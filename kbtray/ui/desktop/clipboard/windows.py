"""This module reads and watches the clipboard on Windows."""

import ctypes
import math
import re
import sys
import time

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from kbtray.ui.desktop.clipboard import base
from kbtray.ui.desktop.clipboard.base import Clip, Clipboard

assert sys.platform == "win32"

_SECRET_IF_PRESENT = ("ExcludeClipboardContentFromMonitorProcessing", "Clipboard Viewer Ignore")
_SECRET_IF_ZERO = ("CanIncludeInClipboardHistory", "CanUploadToCloudClipboard")
# WORKAROUND: Many programs set the clipboard two or three times for one copy, so a quick repeat is ignored.
_ECHO_SECONDS = 0.5

_change_count = ctypes.WinDLL("user32").GetClipboardSequenceNumber


class WindowsClipboard(Clipboard):
    """A WindowsClipboard follows Qt's change signal, and honours the formats with which programs mark secrets."""

    def _read(self) -> Clip:
        clipboard = QGuiApplication.clipboard()
        count = _change_count()
        mime = clipboard.mimeData()
        if mime is None:
            return Clip()
        if _is_secret(mime):
            raise base.secret_error()
        # WORKAROUND: Qt's `html()` leaves out the header of this format, which names the page.
        header = base.format_bytes(mime, _native("HTML Format")).partition(b"<")[0]
        page = re.search(r"^SourceURL:(\S+)", header.decode(errors="replace"), re.MULTILINE)
        clip = Clip(
            text=_plain_text(mime),
            html=mime.html(),
            source_url=page[1] if page else "",
            image_png=base.to_png(clipboard.image()) if mime.hasImage() else b"",
            files=base.local_files(mime),
        )
        if _became_secret(count):
            raise base.secret_error()
        return clip

    def _start(self) -> None:
        self._count_at_start = _change_count()
        self._last_text, self._last_time = "", -math.inf
        QGuiApplication.clipboard().dataChanged.connect(self._changed)

    def _stop(self) -> None:
        QGuiApplication.clipboard().dataChanged.disconnect(self._changed)

    def _changed(self) -> None:
        clipboard = QGuiApplication.clipboard()
        count = _change_count()
        if count == self._count_at_start or clipboard.ownsClipboard():
            return
        mime = clipboard.mimeData()
        if mime is None or _is_secret(mime):
            return
        text = _plain_text(mime)
        if not text or len(text) > base.MAX_WATCHED_BYTES or _became_secret(count):
            return
        now = time.monotonic()
        if text != self._last_text or now - self._last_time > _ECHO_SECONDS:
            self._report(text)
        self._last_text, self._last_time = text, now


def _native(name: str) -> str:
    """Return Qt's name for one of Windows's own clipboard formats."""
    return f'application/x-qt-windows-mime;value="{name}"'


def _plain_text(mime: QMimeData) -> str:
    """Return the copied text. Qt's `text()` alone would also turn copied files into their addresses."""
    return mime.text() if "text/plain" in mime.formats() else ""


def _is_secret(mime: QMimeData) -> bool:
    offered = mime.formats()
    return any(_native(name) in offered for name in _SECRET_IF_PRESENT) or any(
        _native(name) in offered and not any(base.format_bytes(mime, _native(name))[:4])
        for name in _SECRET_IF_ZERO
    )


def _became_secret(count: int) -> bool:
    """Tell whether a secret has been copied since the change count was taken.

    Qt asks the system afresh for each format, so a read can return newer content than the check before it saw.
    """
    mime = QGuiApplication.clipboard().mimeData() if _change_count() != count else None
    return mime is not None and _is_secret(mime)

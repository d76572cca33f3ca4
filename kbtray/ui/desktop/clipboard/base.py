"""This module holds what the clipboards of all systems have in common."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

# The watcher ignores longer text. No list of links comes near this size.
MAX_WATCHED_BYTES = 1_000_000
MAX_READ_BYTES = 100_000_000
READ_TIMEOUT_SECONDS = 2.0  # how long the program that holds the clipboard may stay silent


@dataclass(frozen=True, repr=False)
class Clip:
    """A Clip is the clipboard's content in each form that kbtray can save. Its repr shows none of it."""

    text: str = ""
    html: str = ""
    source_url: str = ""
    image_png: bytes = b""
    files: tuple[Path, ...] = ()


class _ChangedError(KbtrayError):
    """Something else was copied during a read, so the formats that were read may not belong together."""


class Clipboard(QObject):
    """A Clipboard reads what the user copied, and reports new copies while it is watched.

    A back end supplies `_read`, `_start` and `_stop`. While it is started, it calls `_report` from any thread.
    """

    _reported = Signal(str, float)

    def __init__(self) -> None:
        super().__init__()
        self._on_text: Callable[[str], None] | None = None
        self._watching_since = 0.0
        self._reported.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def watch(self, on_text: Callable[[str], None]) -> None:
        """Call `on_text` on the GUI thread for each text that another program copies from now on."""
        if self._on_text is None:
            self._watching_since = time.monotonic()
            self._start()
        self._on_text = on_text

    def stop(self) -> None:
        if self._on_text is not None:
            self._on_text = None
            self._stop()

    def read(self) -> Clip:
        """Return everything on the clipboard, for when the user asks to save it. Raise KbtrayError for a secret."""
        try:
            return self._read()
        except _ChangedError:
            # A copy made a moment ago may still have been on its way.
            return self._read()

    def copy(self, text: str) -> None:
        """Put `text` on the clipboard. The watcher does not report it."""
        QGuiApplication.clipboard().setText(text)

    def _read(self) -> Clip:
        raise NotImplementedError

    def _start(self) -> None:
        raise NotImplementedError

    def _stop(self) -> None:
        raise NotImplementedError

    def _report(self, text: str) -> None:
        # WORKAROUND: Some programs count a C string's terminator as part of the text.
        self._reported.emit(text.rstrip("\0"), self._watching_since)

    def _deliver(self, text: str, watching_since: float) -> None:
        """Pass a reported text on, unless watching has been stopped or restarted since it was reported."""
        if text and self._on_text is not None and watching_since == self._watching_since:
            self._on_text(text)


def secret_error() -> KbtrayError:
    return KbtrayError(tr("A password manager marked the clipboard as secret, so kbtray did not read it."))


def silence_error() -> KbtrayError:
    return KbtrayError(tr("The program that you copied from is not answering. Copy it again."))


def changed_error() -> KbtrayError:
    return _ChangedError(tr("The clipboard changed while it was being read. Try again."))


def size_error() -> KbtrayError:
    return KbtrayError(tr("The clipboard holds more than {limit} MB.", limit=MAX_READ_BYTES // 1_000_000))


def to_png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def local_files(mime: QMimeData) -> tuple[Path, ...]:
    return tuple(Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile())


def format_bytes(mime: QMimeData, name: str) -> bytes:
    return bytes(mime.data(name).data())

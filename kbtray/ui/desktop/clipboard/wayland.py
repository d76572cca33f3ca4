"""This module reads and watches the clipboard on Wayland.

WORKAROUND: Wayland shows the clipboard only to the focused window, which a tray app seldom has. So kbtray goes
through the wl-clipboard programs, or through XWayland under GNOME.
"""

import contextlib
import math
import select
import shutil
import subprocess
import threading
import time

from PySide6.QtGui import QGuiApplication

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.desktop.clipboard import base, formats
from kbtray.ui.desktop.clipboard.base import Clip, Clipboard
from kbtray.ui.desktop.clipboard.plain import copy_without_qt
from kbtray.ui.desktop.clipboard.x11 import MirrorWatcher, read_selection

# WORKAROUND: Wayland does not say who copied, so kbtray's own copies are known by their text for this long.
_OWN_COPY_SECONDS = 2.0
# wl-paste gives up within this time on a compositor that has no data-control protocol.
_START_SECONDS = 0.25
# `echo` only signals a copy, and leaves its content unread. The shell ends wl-paste when its own input
# closes, which also happens when kbtray is killed.
_WATCH_SCRIPT = """
exec 3<&0
(read -r _ <&3; kill $$) >/dev/null 2>&1 &
exec wl-paste --type "$1" --watch echo
"""


class _WaylandClipboard(Clipboard):
    """Both Wayland back ends use this class to keep kbtray's own copies from being reported."""

    def __init__(self) -> None:
        super().__init__()
        self._own_copies: dict[str, float] = {}
        QGuiApplication.clipboard().dataChanged.connect(self._notice_own_copy)

    def read(self) -> Clip:
        # Qt answers for its own copies on this thread, so waiting for it would time out.
        return formats.read_through_qt() if QGuiApplication.clipboard().ownsClipboard() else super().read()

    def copy(self, text: str) -> None:
        self._remember(text)
        if QGuiApplication.focusWindow():
            super().copy(text)
        else:
            copy_without_qt(text)

    def _notice_own_copy(self) -> None:
        if QGuiApplication.clipboard().ownsClipboard():
            self._remember(QGuiApplication.clipboard().text())

    def _remember(self, text: str) -> None:
        now = time.monotonic()
        recent = {own: until for own, until in self._own_copies.items() if until > now}
        self._own_copies = recent | {text: now + _OWN_COPY_SECONDS}

    def _deliver(self, text: str, watching_since: float) -> None:
        if time.monotonic() > self._own_copies.get(text, -math.inf):
            super()._deliver(text, watching_since)


class GnomeClipboard(_WaylandClipboard):
    """A GnomeClipboard reads XWayland's clipboard.

    WORKAROUND: GNOME lacks the data-control protocol that wl-paste needs for watching, but it mirrors every copy,
    with its formats, to XWayland.
    """

    def _read(self) -> Clip:
        return read_selection()

    def _start(self) -> None:
        self._watcher = MirrorWatcher(self._report)

    def _stop(self) -> None:
        self._watcher.stop()


class DataControlClipboard(_WaylandClipboard):
    """A DataControlClipboard runs wl-paste. It serves KDE, sway and most other compositors."""

    def _read(self) -> Clip:
        if not shutil.which("wl-paste"):
            if QGuiApplication.focusWindow():
                return formats.read_through_qt()
            raise _not_installed()
        offered = _offered()
        return formats.read_clip(offered, lambda name: _fetch(name, offered, base.MAX_READ_BYTES))

    def _start(self) -> None:
        if not shutil.which("wl-paste"):
            raise _not_installed()
        self._process = process = subprocess.Popen(
            ["sh", "-c", _WATCH_SCRIPT, "sh", formats.UTF8_TEXT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        assert process.stdout
        self._stopped = threading.Event()
        # wl-paste first signals the text that is already there, if there is any.
        signalled = bool(select.select([process.stdout], [], [], _START_SECONDS)[0])
        if signalled and not process.stdout.read(1):
            self._stop()
            raise KbtrayError(
                tr(
                    "This desktop does not let kbtray watch the clipboard. On KDE, update wl-clipboard. "
                    "Otherwise save the clipboard from the menu, or bind a key to: kbtray add"
                )
            )
        threading.Thread(target=self._follow, args=(process, self._stopped, signalled), daemon=True).start()

    def _stop(self) -> None:
        self._stopped.set()
        assert self._process.stdin
        self._process.stdin.close()
        self._process.wait()

    def _follow(self, process: subprocess.Popen[bytes], stopped: threading.Event, signalled: bool) -> None:
        """Report the text of each copy that wl-paste signals, except the one that was there before watching began."""
        assert process.stdout
        with process.stdout as signals:
            with contextlib.suppress(KbtrayError):
                if not signalled and formats.UTF8_TEXT in _offered():
                    signals.read(1)
            # Signals that have piled up count as one, because only the newest copy can still be read.
            while signals.read(4096) and not stopped.is_set():
                with contextlib.suppress(KbtrayError):
                    offered = _offered()
                    if formats.SECRET_MARKER not in offered and not stopped.is_set():
                        content = _fetch(formats.UTF8_TEXT, offered, base.MAX_WATCHED_BYTES)
                        self._report(formats.decode_text(content, formats.UTF8_TEXT))


def _offered() -> list[str]:
    return _wl_paste("--list-types").decode(errors="replace").splitlines()


def _fetch(name: str, offered: list[str], limit: int) -> bytes:
    content = _wl_paste("--no-newline", "--type", name)
    # A secret may have been copied since the formats were checked.
    if _offered() != offered:
        raise base.changed_error()
    if len(content) > limit:
        raise base.size_error()
    return content


def _wl_paste(*arguments: str) -> bytes:
    """Run wl-paste and return its output. Its status is ignored, since it fails when the clipboard is empty."""
    command = ["wl-paste", *arguments]
    try:
        return subprocess.run(command, capture_output=True, timeout=base.READ_TIMEOUT_SECONDS).stdout
    except subprocess.TimeoutExpired:
        raise base.silence_error() from None


def _not_installed() -> KbtrayError:
    return KbtrayError(tr("On Wayland, kbtray needs the wl-clipboard package to see the clipboard."))

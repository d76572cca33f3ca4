"""This module reads and watches the clipboard on X11, where it is the "selection" named CLIPBOARD.

The program that copied owns the selection, and is asked for each format. `selection.py` makes those requests.
"""

import contextlib
import functools
import select
import socket
import sys
import threading
from collections.abc import Callable, Iterator

from PySide6.QtGui import QGuiApplication, QWindow
from Xlib import X, error

from kbtray.ui.desktop.clipboard import base, formats
from kbtray.ui.desktop.clipboard.base import Clip, Clipboard
from kbtray.ui.desktop.clipboard.selection import Transfer, X11Selection

_BURST_SECONDS = 0.2  # how long after one copy the watcher stays ready for a quick next one
# An entry that GNOME has restored offers exactly one of these sets of formats. Real programs offer more.
_KEPT_BY_GNOME = (
    (formats.UTF8_TEXT, "UTF8_STRING", "TARGETS", "TIMESTAMP"),
    ("text/plain", "STRING", "TARGETS", "TIMESTAMP"),
)


class X11Clipboard(Clipboard):
    """An X11Clipboard asks the X server directly, and uses Qt only for what kbtray itself has copied."""

    def __init__(self) -> None:
        super().__init__()
        # Its id tells which of the server's clients is Qt, and so which copies are kbtray's own.
        self._own_window = QWindow()

    def _read(self) -> Clip:
        # Qt answers for its own copies on this thread, so waiting for it would time out.
        return formats.read_through_qt() if QGuiApplication.clipboard().ownsClipboard() else read_selection()

    def _start(self) -> None:
        self._watcher = SelectionWatcher(self._report, self._own_window.winId())

    def _stop(self) -> None:
        self._watcher.stop()


class SelectionWatcher:
    """A SelectionWatcher reports each copied text from a thread of its own.

    On each XFixes event it asks the new owner for its formats, and then for its text unless that is marked as
    secret. Copies are numbered, so that an answer about an older one can be told apart.
    """

    def __init__(self, report: Callable[[str], None], own_window: int = X.NONE) -> None:
        self._report = report
        self._own_window = own_window
        self._selection = X11Selection(self._ask_for_formats)
        self._targets = self._selection.atom("TARGETS")
        self._secret_marker = self._selection.atom(formats.SECRET_MARKER)
        self._text_formats = {self._selection.atom(name): name for name in formats.TEXT_FORMATS}
        self._kept_by_gnome = [set(map(self._selection.atom, names)) for names in _KEPT_BY_GNOME]
        self._newest_copy = 0
        self._stopper, self._stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._run, name="clipboard", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopper.close()
        self._thread.join()

    def _run(self) -> None:
        # The connection closes when the user logs out.
        with self._stopped, contextlib.suppress(error.ConnectionClosedError):
            sockets = [self._selection.fileno(), self._stopped.fileno()]
            ready: list[int] = []
            while self._stopped.fileno() not in ready:
                with _quick_thread_switches():
                    self._selection.process()
                    while select.select(sockets, [], [], _BURST_SECONDS)[0] == sockets[:1]:
                        self._selection.process()
                ready = select.select(sockets, [], [])[0]
            self._selection.close()

    def _ask_for_formats(self, owner: int, time: int) -> None:
        self._newest_copy += 1
        if owner and not self._selection.same_program(owner, self._own_window):
            on_answer = functools.partial(self._ask_for_text, self._newest_copy, owner)
            self._selection.ask(self._targets, time, base.MAX_WATCHED_BYTES, on_answer)

    def _ask_for_text(self, copy: int, owner: int, answer: Transfer) -> None:
        offered = set(_atoms(answer.content))
        if copy != self._newest_copy or self._secret_marker in offered or self._is_restored(owner, offered):
            return
        if target := next((atom for atom in self._text_formats if atom in offered), None):
            on_answer = functools.partial(self._report_text, copy)
            self._selection.ask(target, answer.time, base.MAX_WATCHED_BYTES, on_answer)

    def _report_text(self, copy: int, answer: Transfer) -> None:
        if answer.is_usable:
            self._report(formats.decode_text(bytes(answer.content), self._text_formats[answer.target]))

    def _is_restored(self, owner: int, offered: set[int]) -> bool:
        """Tell whether the desktop is putting back an entry whose owner cleared it or quit.

        WORKAROUND: That looks like a new copy, and GNOME puts back a secret without its marker.
        """
        return offered in self._kept_by_gnome or self._selection.same_program(owner, self._selection.manager)


class MirrorWatcher(SelectionWatcher):
    """A MirrorWatcher watches XWayland under GNOME, where the compositor owns each entry for its real owner."""

    def _is_restored(self, owner: int, offered: set[int]) -> bool:
        return offered in self._kept_by_gnome

    def _report_text(self, copy: int, answer: Transfer) -> None:
        # WORKAROUND: GNOME answers with whatever it holds by now, which may be a secret.
        if copy == self._newest_copy:
            super()._report_text(copy, answer)


@contextlib.contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """Make Python switch threads more often for a while.

    WORKAROUND: Beside a busy thread, each of a transfer's dozen system calls would wait 5 ms for the GIL.
    """
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0001)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def read_selection() -> Clip:
    """Read the clipboard on a connection of its own. Raise KbtrayError if its owner is silent or changes."""
    changes: list[int] = []
    with contextlib.closing(X11Selection(lambda owner, time: changes.append(owner))) as selection:

        def fetch(name: str) -> bytes:
            answers: list[Transfer] = []
            selection.ask(selection.atom(name), X.CurrentTime, base.MAX_READ_BYTES, answers.append)
            selection.process()
            while not answers:
                if not select.select([selection], [], [], base.READ_TIMEOUT_SECONDS)[0]:
                    raise base.silence_error()
                selection.process()
            if changes:
                raise base.changed_error()
            if not answers[0].is_usable:
                raise base.size_error()
            return bytes(answers[0].content)

        offered = [selection.display.get_atom_name(atom) for atom in _atoms(fetch("TARGETS")) if atom]
        return formats.read_clip(offered, fetch)


def _atoms(content: bytes | bytearray) -> list[int]:
    """Decode a list of atoms, which are X11's 32-bit numbers for names."""
    return memoryview(content[: len(content) // 4 * 4]).cast("I").tolist()

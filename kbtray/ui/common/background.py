"""This module keeps slow work off the GUI thread, and brings its results back.

Whatever may wait for a disk, a lock or the network goes through `in_background` or a `WorkQueue`. The work must not
touch a widget. Leave that to its callbacks, which run on the GUI thread.
"""

import logging
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from kbtray.core.errors import KbtrayError, own_fault
from kbtray.core.superseding import is_still_wanted
from kbtray.ui.common.commands import Action

log = logging.getLogger(__name__)

T = TypeVar("T")
OnError = Callable[[KbtrayError], object]


class _Bridge(QObject):
    """The _Bridge turns a call from any thread into an event for the GUI thread."""

    called = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.called.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def _run(self, function: Action) -> None:
        function()


_bridge = _Bridge()  # It belongs to the GUI thread, which is the first to import this module.


def on_gui(function: Callable[..., object], *arguments: object) -> None:
    """Have the GUI thread call the function soon. Any thread may call this, and it does not wait."""
    with suppress(RuntimeError):  # Qt may have been shut down already.
        _bridge.called.emit(lambda: function(*arguments))


def timer(parent: QObject, milliseconds: int, run: Action, *, repeats: bool = False) -> QTimer:
    """Return a timer that calls `run` on the GUI thread. It does nothing until it is started."""
    made = QTimer(parent, singleShot=not repeats, interval=milliseconds)
    made.timeout.connect(run)
    return made


def ignore(*_: object) -> None:
    """Do nothing. This stands in for a callback that is not wanted."""


def in_background(
    work: Callable[[], T], on_done: Callable[[T], object] = ignore, on_error: OnError = ignore
) -> None:
    """Run `work` on a thread of its own. Then the GUI thread gives its result or its error to a callback."""
    threading.Thread(target=lambda: on_gui(_perform(work, on_done, on_error)), daemon=True).start()


class WorkQueue:
    """A WorkQueue does work on one thread, in the order in which it was submitted.

    With `latest_only`, new work supersedes all older work: what has not begun is skipped, a search that has begun
    stops, and no callback of theirs is called.
    """

    def __init__(self, name: str, *, latest_only: bool = False) -> None:
        self._waiting: queue.Queue[tuple[int, Callable[[], Action]] | None] = queue.Queue()
        self._is_closed = False
        self._latest_only = latest_only
        self._latest = 0  # the number of the newest piece of work
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def submit(
        self, work: Callable[[], T], on_done: Callable[[T], object] = ignore, on_error: OnError = ignore
    ) -> None:
        """Queue `work`. Afterwards the GUI thread gives its result to `on_done`, or its error to `on_error`."""
        if not self._is_closed:
            self._latest += 1
            self._waiting.put((self._latest, partial(_perform, work, on_done, on_error)))

    def supersede(self) -> None:
        """Drop all the work of a `latest_only` queue, as if newer work had been submitted."""
        self._latest += 1

    def finish(self) -> None:
        """Wait until the queue is empty. The callbacks may still be waiting for the GUI thread."""
        self._waiting.join()

    def close(self) -> None:
        """End the thread after the work that is still wanted. No callback is called any more, so its window may go."""
        if not self._is_closed:
            self._is_closed = True
            self.supersede()
            self._waiting.put(None)

    def _run(self) -> None:
        while self._do_next():
            pass

    def _do_next(self) -> bool:
        """Do one piece of work, and return False after the last. None of it stays in memory afterwards."""
        if (waiting := self._waiting.get()) and self._is_wanted(waiting[0]):
            number, perform = waiting
            is_still_wanted.set(partial(self._is_wanted, number))
            on_gui(self._report, number, perform())
        self._waiting.task_done()
        return waiting is not None

    def _is_wanted(self, number: int) -> bool:
        return number == self._latest or not self._latest_only

    def _report(self, number: int, report: Action) -> None:
        if self._is_wanted(number) and not self._is_closed:
            report()


def _perform(work: Callable[[], T], on_done: Callable[[T], object], on_error: OnError) -> Action:
    """Do the work, and return the callback that reports how it went. A bug is logged, and reported as an error."""
    try:
        return partial(on_done, work())
    except KbtrayError as error:
        return partial(on_error, error)
    except Exception as error:
        log.exception("Work for the interface failed")
        return partial(on_error, KbtrayError(own_fault(error)))

"""Work that would block the GUI thread, and the way back to it."""

import logging
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

log = logging.getLogger(__name__)

T = TypeVar("T")
OnError = Callable[[KbtrayError], object]


class _Bridge(QObject):
    called = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.called.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def _run(self, function: Callable[[], object]) -> None:
        function()


_bridge = _Bridge()  # this module is first imported on the GUI thread


def on_gui(function: Callable[..., object], *arguments: object) -> None:
    with suppress(RuntimeError):  # Qt has already been shut down
        _bridge.called.emit(lambda: function(*arguments))


def ignore(_: object) -> None:
    pass


def in_background(
    work: Callable[[], T], on_done: Callable[[T], object] = ignore, on_error: OnError = ignore
) -> None:
    """Run `work` on a thread of its own. The callbacks run on the GUI thread."""
    threading.Thread(target=lambda: on_gui(_perform(work, on_done, on_error)), daemon=True).start()


class WorkQueue:
    """One thread that does work in the order given. With `latest_only`, newer work supersedes older."""

    def __init__(self, name: str, *, latest_only: bool = False) -> None:
        self._waiting: queue.Queue[tuple[int, Callable[[], Callable[[], object]]]] = queue.Queue()
        self._latest_only = latest_only
        self._turn = 0
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def submit(
        self, work: Callable[[], T], on_done: Callable[[T], object] = ignore, on_error: OnError = ignore
    ) -> None:
        self._turn += 1
        self._waiting.put((self._turn, partial(_perform, work, on_done, on_error)))

    def supersede(self) -> None:
        """With nothing."""
        self._turn += 1

    def finish(self) -> None:
        self._waiting.join()

    def _run(self) -> None:
        while True:
            turn, perform = self._waiting.get()
            if self._counts(turn):
                on_gui(self._report, turn, perform())
            self._waiting.task_done()

    def _counts(self, turn: int) -> bool:
        return turn == self._turn or not self._latest_only

    def _report(self, turn: int, report: Callable[[], object]) -> None:
        if self._counts(turn):
            report()


def _perform(
    work: Callable[[], T], on_done: Callable[[T], object], on_error: OnError
) -> Callable[[], object]:
    """Returns the call that reports how it went."""
    try:
        return partial(on_done, work())
    except KbtrayError as error:
        return partial(on_error, error)
    except Exception as error:
        log.exception("Work for the interface failed")
        message = tr("kbtray met a fault of its own ({fault}). See its log.", fault=type(error).__name__)
        return partial(on_error, KbtrayError(message))

"""This module runs a function in a process of its own, so that its crash, hang or memory ends with that process.

`kbtray/cli/child.py` lists the functions by name, and `parent.py` is the side that runs in the child.
"""

import functools
import logging
import os
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import inf
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import msgspec

from kbtray.core.errors import PassingError
from kbtray.core.i18n import current_language, tr
from kbtray.core.loading import import_lock
from kbtray.core.paths import own_command
from kbtray.processes.channel import FAILURE, MESSAGE, QUESTION, RESULT, Channel, Failure, StoppedError

log = logging.getLogger(__name__)

T = TypeVar("T")
# NumPy's threads would each spin for a tenth of a second as it loads, and kbtray's matrices are too small to share.
_ONE_MATRIX_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
_CHECK_SECONDS = 0.05
_FAMILY_SECONDS = 0.5  # Finding descendants means listing every process of the computer.
_ENDED = "ended"  # This stands in the inbox after the last frame.


class TooSlowError(StoppedError):
    """A child was stopped because its time was up."""


class Child:
    """A Child is a running `kbtray child NAME`. It ends when its parent does, and its faults are logged here.

    The function's arguments go by pipe, since anyone can read a command line. The child's stderr is discarded,
    since libraries print addresses and page text there.
    """

    def __init__(self, name: str, *arguments: object, environment: Mapping[str, str] = {}) -> None:
        try:
            self._process = subprocess.Popen(
                own_command("child", name),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, **_ONE_MATRIX_THREAD, **environment},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:  # There may be no memory, or an upgrade may be under way.
            log.warning("The %s child could not start: %s", name, error.strerror)
            raise PassingError(tr("The worker could not start: {cause}.", cause=error.strerror)) from error
        assert self._process.stdout and self._process.stdin
        self._name = name
        self._channel = Channel(self._process.stdout, self._process.stdin)
        self._inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._is_stopped = False
        self._family: list[Any] = []
        self._family_listed_at = -inf
        threading.Thread(target=self._listen, name=f"{name} child", daemon=True).start()
        self.send([current_language(), [str(each) if isinstance(each, Path) else each for each in arguments]])

    @property
    def is_running(self) -> bool:
        return not self._is_stopped and self._process.poll() is None

    def send(self, message: object) -> None:
        """Send a message, which the child gets from `parent.receive`. If it has died, `receive` says so."""
        self._channel.send(MESSAGE, message)

    def receive(
        self,
        message_type: Any,
        seconds: float = inf,
        memory: float = inf,
        on_question: Callable[[Any], object] = lambda _: None,
    ) -> Any:
        """Return the child's next message or its result, or raise its error, after which it must be stopped.

        `on_question` answers the child's calls of `parent.consult`, and its time does not count as the child's.
        """
        while True:
            started = time.monotonic()
            kind, content = self._next_frame(started + seconds, memory)
            seconds -= time.monotonic() - started
            if kind == QUESTION:
                self.send(on_question(content))
            elif kind == FAILURE:
                raise Failure(**content).as_error()
            elif kind == _ENDED:
                raise StoppedError(tr("The program that reads this stopped unexpectedly."))
            else:
                return msgspec.convert(content, message_type)

    def memory(self, *, is_last_look: bool = False) -> int:
        """Return the bytes held by the largest of the child and its descendants.

        In a virtual environment on Windows, the child only launches the real Python. A sum would count what the
        browser's processes share once for each of them.
        """
        psutil, sizes = _psutil(), [0]
        if is_last_look or time.monotonic() - self._family_listed_at > _FAMILY_SECONDS:
            self._family_listed_at = time.monotonic()
            with suppress(psutil.Error):
                process = psutil.Process(self._process.pid)
                self._family = [process, *process.children(recursive=True)]
        for process in self._family:
            with suppress(psutil.Error):
                sizes.append(process.memory_info().rss)
        return max(sizes)

    def stop(self) -> None:
        """End the child, and wait until it has let go of its files."""
        self._is_stopped = True
        self._process.kill()
        self._channel.close()  # This also ends a Python that a launcher started.
        self._process.wait()

    def _listen(self) -> None:
        kind = MESSAGE
        with suppress(OSError), self._process:
            for kind, content in self._channel.frames():
                if kind == FAILURE and content["trace"]:
                    level = logging.ERROR if content["is_bug"] else logging.WARNING
                    log.log(level, "The %s child failed:\n%s", self._name, content["trace"])
                self._inbox.put((kind, content))
        if kind not in (RESULT, FAILURE) and not self._is_stopped:
            log.warning("The %s child crashed with exit code %s", self._name, self._process.returncode)
        self._inbox.put((_ENDED, None))

    def _next_frame(self, deadline: float, memory: float) -> tuple[str, Any]:
        while True:
            frame = None
            with suppress(Empty):
                frame = self._inbox.get(timeout=None if deadline == memory == inf else _CHECK_SECONDS)
            if memory < inf and self.memory(is_last_look=bool(frame and frame[0] == RESULT)) > memory:
                log.warning("The %s child passed its memory limit", self._name)
                raise StoppedError(tr("This needed too much memory to process, and was stopped."))
            if frame:
                return frame
            if time.monotonic() > deadline:
                log.warning("The %s child passed its time limit", self._name)
                raise TooSlowError(tr("This took too long to process, and was stopped."))


def ask(
    name: str,
    *arguments: object,
    answer_type: type[T],
    seconds: float,
    memory: float = 3_000_000_000,
    on_question: Callable[[Any], object] = lambda _: None,
    environment: Mapping[str, str] = {},
) -> T:
    """Run the named function once, in a new child, and return its result. See `Child.receive` for the rest."""
    child = Child(name, *arguments, environment=environment)
    try:
        answer: T = child.receive(answer_type, seconds, memory, on_question)
    finally:
        child.stop()
    return answer


@functools.cache
def _psutil() -> Any:
    with import_lock:
        import psutil  # noqa: PLC0415
    return psutil

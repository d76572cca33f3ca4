"""One task in a process of its own, so that its crash, hang or memory ends with it."""

import os
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import IO, Any, NoReturn, TypeVar

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import current_language, set_language, tr
from kbtray.core.paths import own_command
from kbtray.processes.pipes import parent_pipes

T = TypeVar("T")
_MOST_MEMORY = 3_000_000_000
_CHECK_SECONDS = 0.05
_FAMILY_SECONDS = 0.5  # finding descendants means listing every process of the computer
_RESULT, _ERROR, _QUESTION = "result", "error", "question"


class StoppedError(KbtrayError):
    """The child gave no answer."""


def ask(
    command: str,
    request: object,
    answer_type: type[T],
    *,
    seconds: float,
    memory: int = _MOST_MEMORY,
    on_question: Callable[[Any], object] = lambda _: None,
) -> T:
    """Runs a hidden command that calls `answer`. The request goes by pipe, since anyone can read a command line.

    `on_question` serves the child's calls of `consult`, and its time is not counted.
    """
    process = subprocess.Popen(
        own_command(command),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    message: object = [os.getpid(), current_language(), request]
    try:
        while True:
            started = time.monotonic()
            kind, content = _exchange(process, message, started + seconds, memory)
            seconds -= time.monotonic() - started
            if kind == _RESULT:
                return msgspec.json.decode(content, type=answer_type)
            if kind == _ERROR:
                raise KbtrayError(msgspec.json.decode(content))
            message = on_question(msgspec.json.decode(content))
    finally:
        process.kill()
        with suppress(OSError), process:
            pass


def _exchange(
    process: "subprocess.Popen[bytes]", message: object, deadline: float, memory: int
) -> tuple[str, msgspec.Raw]:
    assert process.stdin is not None and process.stdout is not None
    reply = in_thread(process.stdout.readline)
    with suppress(OSError):  # it has died, which the empty reply shows
        _send(process.stdin, message)
    family, listed_at = [process.pid], float("-inf")
    while True:
        is_done = wait([reply], _CHECK_SECONDS).done
        if is_done or time.monotonic() - listed_at > _FAMILY_SECONDS:
            family, listed_at = _family_of(process.pid), time.monotonic()
        # Not their sum, which would count what the browser's processes share once for each.
        if max(map(_memory_of, family)) > memory:
            raise StoppedError(tr("This needed too much memory to process, and was stopped."))
        if is_done:
            break
        if time.monotonic() > deadline:
            raise StoppedError(tr("This took too long to process, and was stopped."))
    try:
        return msgspec.json.decode(reply.result(), type=tuple[str, msgspec.Raw])
    except msgspec.DecodeError:
        raise StoppedError(tr("The program that reads this stopped unexpectedly.")) from None


def answer(request_type: type[T], work: Callable[[T], object]) -> NoReturn:
    """The child's side. It ends the moment that its parent does."""
    requests, replies = parent_pipes()
    parent, language, request = msgspec.json.decode(requests.readline())
    set_language(language)
    in_thread(lambda: _await_orphaning(parent))
    try:
        reply = [_RESULT, work(msgspec.convert(request, request_type))]
    except KbtrayError as error:
        reply = [_ERROR, str(error)]
    _send(replies, reply)
    os._exit(0)


def consult(question: object) -> Any:
    """Asks the parent, in the course of the work that `answer` runs."""
    requests, replies = parent_pipes()
    _send(replies, [_QUESTION, question])
    return msgspec.json.decode(requests.readline())


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(msgspec.json.encode(message) + b"\n")
    pipe.flush()


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's thread, this one can be abandoned without holding up the exit."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result


def _await_orphaning(parent: int) -> None:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_CHECK_SECONDS)
    os._exit(1)


def _family_of(pid: int) -> list[int]:
    """With its descendants: in a virtual environment on Windows, the child only launches the real Python."""
    import psutil

    try:
        return [pid, *(each.pid for each in psutil.Process(pid).children(recursive=True))]
    except psutil.Error:
        return [pid]


def _memory_of(pid: int) -> int:
    import psutil

    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0

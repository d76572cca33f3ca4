"""One task in a process of its own, so that its crash, hang or memory ends with it."""

import os
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import NoReturn, TypeVar

import msgspec

from kbtray.errors import KbtrayError
from kbtray.i18n import current_language, set_language, tr
from kbtray.paths import own_command

T = TypeVar("T")
_MOST_MEMORY = 3_000_000_000
_CHECK_SECONDS = 0.2


def ask(command: str, request: object, answer_type: type[T], *, seconds: float) -> T:
    """Runs a hidden command that calls `answer`. The request goes by pipe, since anyone can read a command line."""
    process = subprocess.Popen(
        own_command(command),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert process.stdin is not None and process.stdout is not None
    reply = in_thread(process.stdout.readline)
    try:
        with suppress(OSError):  # it died at once, which the empty reply shows
            process.stdin.write(msgspec.json.encode([os.getpid(), current_language(), request]) + b"\n")
            process.stdin.flush()
        deadline = time.monotonic() + seconds
        while not wait([reply], _CHECK_SECONDS).done:
            if time.monotonic() > deadline:
                raise KbtrayError(tr("This took too long to process, and was stopped."))
            if _memory_of(process.pid) > _MOST_MEMORY:
                raise KbtrayError(tr("This needed too much memory to process, and was stopped."))
    finally:
        process.kill()
        with suppress(OSError), process:
            pass
    try:
        error, result = msgspec.json.decode(reply.result(), type=tuple[str, msgspec.Raw])
    except msgspec.DecodeError:
        raise KbtrayError(tr("The program that reads this stopped unexpectedly.")) from None
    if error:
        raise KbtrayError(error)
    return msgspec.json.decode(result, type=answer_type)


def answer(request_type: type[T], work: Callable[[T], object]) -> NoReturn:
    """The child's side. It ends the moment that its parent does."""
    # A library that prints must not corrupt the reply.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests = os.fdopen(0, "rb")
    parent, language, request = msgspec.json.decode(requests.readline())
    set_language(language)
    in_thread(lambda: _await_orphaning(parent))
    try:
        reply = ["", work(msgspec.convert(request, request_type))]
    except KbtrayError as error:
        reply = [str(error), None]
    pipe.write(msgspec.json.encode(reply) + b"\n")
    pipe.flush()
    os._exit(0)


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

    # Not by reading stdin to its end: on Windows a pending read there blocks the loading of libraries.
    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_CHECK_SECONDS)
    os._exit(1)


def _memory_of(pid: int) -> int:
    import psutil

    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0

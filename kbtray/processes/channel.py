"""This module defines what crosses the pipes between kbtray and a child process of its own.

A frame is a length followed by `marshal` data. Unlike JSON and MessagePack, `marshal` carries both bytes and file
names that are not UTF-8. Unlike `pickle`, it runs no code while it reads.
"""

import marshal
import os
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import msgspec

from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.loading import load

# These are the kinds of frame. A child's last frame is its result or its failure.
MESSAGE, QUESTION, RESULT, FAILURE = "message", "question", "result", "failure"
_SIZE_BYTES = 4


def take_over_stdio() -> tuple[IO[bytes], IO[bytes]]:
    """Return stdin and stdout for one user alone, so that no library can read a request or print into an answer."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # WORKAROUND: On Windows, a library that is being loaded looks at stdin, and waits behind any pending read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams


def trace_of(error: BaseException) -> str:
    """Return an exception's trace for the log. It leaves out the message, which may quote an address or a note."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__


class StoppedError(KbtrayError):
    """A child gave no answer, because it crashed, met a bug or passed a limit."""


class Channel:
    """A Channel carries messages between a parent and its child over a pair of pipes.

    Any thread may send, and one thread reads.
    """

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._sending = threading.Lock()

    def send(self, kind: str, content: object) -> None:
        """Send anything that msgspec can encode. If the other process has gone, the reading thread finds out."""
        data = marshal.dumps((kind, msgspec.to_builtins(content, builtin_types=[bytes])))
        with self._sending, suppress(OSError, ValueError):
            self._outgoing.write(len(data).to_bytes(_SIZE_BYTES) + data)
            self._outgoing.flush()

    def close(self) -> None:
        """Tell the other end that nothing more will come."""
        with suppress(OSError):
            self._outgoing.close()

    def frames(self) -> Iterator[tuple[str, Any]]:
        """Yield the kind and content of each frame, until the other process goes, even in the middle of one."""
        with suppress(EOFError, OSError, ValueError):
            while True:
                size = int.from_bytes(self._incoming.read(_SIZE_BYTES))
                yield marshal.loads(self._incoming.read(size))


class Failure(msgspec.Struct):
    """A Failure carries an error from a child to its parent, which logs the trace and raises the error again."""

    error_class: str
    message: str
    attributes: dict[str, Any]  # such as the seconds of a WaitError
    trace: str  # of the unexpected exception behind the error, if there was one
    is_bug: bool  # Otherwise the message explains that exception, as it does for a damaged file.

    @classmethod
    def of(cls, error: KbtrayError) -> "Failure":
        trace = trace_of(error.__cause__) if error.__cause__ else ""
        attributes = {
            name: value for name, value in vars(error).items() if isinstance(value, str | int | float)
        }
        error_class = f"{type(error).__module__}:{type(error).__qualname__}"
        return cls(error_class, str(error), attributes, trace, isinstance(error, StoppedError))

    def as_error(self) -> KbtrayError:
        """Make the error again without calling its `__init__`, whose parameters differ from class to class."""
        error: KbtrayError = KbtrayError.__new__(load(self.error_class), self.message)
        vars(error).update(self.attributes)
        error.code = ErrorCode(error.code)
        return error

"""This module is the process that a browser starts for the extension, and talks to through its standard streams.

A page can put anything into a request, so each is checked against `messages` before anything is done with it. The
user is waiting while this starts, so the rest of kbtray is loaded only when a request needs it.
"""

import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, TYPE_CHECKING

import msgspec

from kbtray.core.errors import KbtrayError, own_fault
from kbtray.core.i18n import tr
from kbtray.core.limits import MEGABYTE, LimitError
from kbtray.core.loading import load
from kbtray.core.paths import Folders
from kbtray.extension import framing
from kbtray.extension.messages import (
    LARGEST_REPLY,
    LARGEST_REQUEST,
    AnyRequest,
    Prepare,
    Refusal,
    RefusedError,
    Request,
    StandBy,
)
from kbtray.processes import ipc
from kbtray.processes.channel import trace_of

if TYPE_CHECKING:
    from kbtray.app import App
    from kbtray.extension.session import Session

log = logging.getLogger(__name__)

# No more is read while so many requests are unanswered, which limits the memory that they take.
_AT_ONCE = 16
_LONGEST_CAUSE = 200


class _Envelope(msgspec.Struct):
    id: int | None = None


class Host:
    """A Host answers the requests of one connection, several at a time, until the browser closes it."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], open_app: "Callable[[], App]") -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._open_app = open_app
        self._session: Session | None = None
        self._opening = threading.Lock()
        self._sending = threading.Lock()
        self._room = threading.Semaphore(_AT_ONCE)

    def serve(self) -> None:
        """Answer until the browser has gone, and then finish what it has sent."""
        with ThreadPoolExecutor(_AT_ONCE) as pool, suppress(EOFError, OSError):
            while True:
                if (length := framing.read_length(self._incoming)) > LARGEST_REQUEST:
                    self._respond(None, _refuse_size)
                    framing.skip(self._incoming, length)
                else:
                    self._room.acquire()
                    pool.submit(self._take, framing.read_exactly(self._incoming, length))
        if self._session:
            self._session.close()

    def _take(self, message: bytes) -> None:
        try:
            self._respond(_id_of(message), lambda: self._answer(_decoded(message)))
        finally:
            self._room.release()

    def _answer(self, request: Request) -> object:
        if isinstance(request, StandBy | Prepare):
            # This comes before the app is loaded, so that the engine's child starts at the same time.
            ipc.notify(Folders.locate().data, ipc.ENGINE, "stand-by", source="extension")
        if isinstance(request, StandBy):
            return None
        with self._opening:
            self._session = self._session or load("kbtray.extension.session:Session")(self._open_app())
        return self._session.answer(request)

    def _respond(self, request_id: int | None, answer: Callable[[], object]) -> None:
        """Send what `answer` returns, or the error that it raises."""
        try:
            reply = _encoded({"id": request_id, "result": answer()})
        except Exception as error:
            reply = _encoded({"id": request_id, "error": _described(error)})
        with self._sending, suppress(OSError):  # If the browser has gone, the reading thread finds out.
            self._outgoing.write(framing.framed(reply))
            self._outgoing.flush()


def _refuse_size() -> None:
    raise LimitError(tr("This is larger than the limit of {size} MB.", size=LARGEST_REQUEST // MEGABYTE))


def _id_of(message: bytes) -> int | None:
    """Return a request's id even if the rest is wrong, so that the extension knows which one was refused."""
    try:
        return msgspec.json.decode(message, type=_Envelope).id
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None


def _decoded(message: bytes) -> Request:
    try:
        request: Request = msgspec.json.decode(message, type=AnyRequest)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        text = tr(
            "kbtray cannot read the extension's message ({cause}). If kbtray was upgraded, reload the extension.",
            cause=str(error)[:_LONGEST_CAUSE],
        )
        raise RefusedError(Refusal.MALFORMED, text) from None
    return request


def _encoded(reply: object) -> bytes:
    # A file's name need not be UTF-8, and msgspec refuses to write such a name.
    text = json.dumps(reply, ensure_ascii=False, default=msgspec.to_builtins).encode(
        errors="backslashreplace"
    )
    if len(text) > LARGEST_REPLY:
        raise LimitError(tr("The answer is too large for the browser. Open the note in the library."))
    return text


def _described(error: Exception) -> dict[str, str]:
    """Return an error as the extension gets it. A bug is logged without its message, which may quote an address."""
    if isinstance(error, RefusedError):
        return {"code": error.refusal, "message": str(error)}
    if isinstance(error, KbtrayError | OSError):
        return {
            "code": Refusal.TOO_LARGE if isinstance(error, LimitError) else Refusal.FAILED,
            "message": str(error),
        }
    log.error("A request of the extension failed:\n%s", trace_of(error))
    return {"code": Refusal.FAILED, "message": own_fault(error)}

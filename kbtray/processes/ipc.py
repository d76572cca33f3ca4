"""kbtray's processes send each other short requests, over a socket or pipe that only their owner can use."""

import json
import logging
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.events import AnyEvent, Event

log = logging.getLogger(__name__)

ENGINE = "engine"
TRAY = "tray"
_LONGEST_SOCKET_PATH = 100
_PUBLISH_RETRY_SECONDS = 1
_GONE = (OSError, EOFError, ValueError, AuthenticationError)


class NotRunningError(Exception):
    """The tray or engine that was asked is not running, or does not answer."""


def call(folder: Path, name: str, request: str, /, *, timeout: float = 30, **arguments: object) -> Any:
    """Send a request to the server of this name, and return its answer or raise its error."""
    try:
        address, key = json.loads((folder / f"{name}.address").read_bytes())
        with Client(address) as connection:
            _await(connection, timeout)  # A frozen server accepts, and then says nothing.
            answer_challenge(connection, key.encode())
            connection.send_bytes(json.dumps([request, arguments]).encode())
            _await(connection, timeout)
            error, result = json.loads(connection.recv_bytes())
    except _GONE as gone:
        raise NotRunningError from gone
    if error:
        raise KbtrayError(error)
    return result


def notify(folder: Path, name: str, request: str, /, **arguments: object) -> bool:
    """Send a request whose answer does not matter, and return whether anyone was there to hear it."""
    try:
        call(folder, name, request, timeout=2, **arguments)
    except NotRunningError:
        return False
    return True


def publish(folder: Path, name: str, event: Event) -> bool:
    """Pass an event to another process, which must serve `hearing`. Return whether that process is running."""
    return notify(folder, name, "hear", event=msgspec.to_builtins(event))


def hearing(listener: Callable[[Event], object]) -> dict[str, Callable[..., object]]:
    """Return the request by which a server hands the events of other processes to this listener."""
    return {"hear": lambda event: listener(msgspec.convert(event, AnyEvent))}


def _await(connection: Any, timeout: float) -> None:
    if not connection.poll(timeout):
        raise TimeoutError


class Server:
    """A Server answers the requests of other processes. Only the holder of the lock of its name may start one."""

    def __init__(self, folder: Path, name: str, handlers: Mapping[str, Callable[..., object]]) -> None:
        self._handlers = handlers
        self._key = os.urandom(16).hex()
        self._address_file = folder / f"{name}.address"
        socket = folder / f"{name}.socket"
        socket.unlink(missing_ok=True)
        # With no address, the library picks a pipe name, or a short path in a private temporary folder.
        fits = sys.platform != "win32" and len(os.fsencode(socket)) <= _LONGEST_SOCKET_PATH
        self._listener = Listener(str(socket) if fits else None, backlog=64)
        self._address_text = json.dumps([self._listener.address, self._key])
        self._closed = threading.Event()
        self._is_published = self._publish()
        threading.Thread(target=self._accept, name=f"{name} server", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._address_file.unlink(missing_ok=True)
        with suppress(OSError):
            self._listener.close()

    def _publish(self) -> bool:
        """Try to write the address file. A full disk must not keep the tray or the engine from starting."""
        try:
            self._address_file.write_text(self._address_text)
        except OSError:
            return False
        return True

    def _accept(self) -> None:
        while not self._is_published and not self._closed.wait(_PUBLISH_RETRY_SECONDS):
            self._is_published = self._publish()
        with suppress(OSError):
            while True:
                threading.Thread(target=self._answer, args=[self._listener.accept()], daemon=True).start()

    def _answer(self, connection: Connection) -> None:
        with connection, suppress(*_GONE):
            deliver_challenge(connection, self._key.encode())
            request, arguments = json.loads(connection.recv_bytes())
            try:
                reply = ["", self._handlers[request](**arguments)]
            except KbtrayError as error:
                reply = [str(error), None]
            except Exception:
                log.exception("The request %s failed", request)
                return
            connection.send_bytes(json.dumps(reply).encode())

"""This module keeps the WebSocket on which Feishu pushes events. Its address holds a ticket, and is never logged."""

import json
import logging
import random
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, urlsplit

import websocket

from kbtray.core.errors import KbtrayError
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.refusals import RefusalError, SetupError, refusal
from kbtray.feishu.api.shapes import part, whole_number
from kbtray.feishu.inbox.frames import CONTROL, DATA, Frame
from kbtray.net import tunnel
from kbtray.settings.credentials import KeychainError

log = logging.getLogger(__name__)

_STEADY_SECONDS = 30  # A connection that lasted this long is made again at once.
_FIRST_PAUSE = 0.5
_PAUSE_FOR_THE_USER = 1800  # Only the user can cure such a fault, and a locked keychain asks at every try.
_UNANSWERED_PINGS = 2
_MOST_SPLIT_EVENTS = 100


class LongConnection:
    """A LongConnection listens to Feishu on a thread of its own, and connects again whenever the socket breaks.

    An event is acknowledged once `on_event` has returned. If it raises, Feishu sends the event again.
    `on_change` is told whether the socket is open, and is called too when Feishu refuses it: see `refusal`.
    """

    def __init__(
        self, client: Client, on_event: Callable[[Any], object], on_change: Callable[[bool], object]
    ) -> None:
        self.refusal = ""  # why Feishu does not let the app connect, until it does
        self._client = client
        self._on_event = on_event
        self._on_change = on_change
        self._config = {"PingInterval": 120.0, "ReconnectInterval": 120.0}
        self._socket: socket.socket | None = None
        self._interrupted = threading.Event()
        self._is_stopped = False
        self._failures = 0
        threading.Thread(target=self._run, name="feishu socket", daemon=True).start()

    def retry(self) -> None:
        """Connect again now, without waiting out the pause after a failure."""
        self._failures = 0
        self._interrupted.set()

    def reconnect(self) -> None:
        """Drop the socket and connect again. After the computer has slept, a dead socket still looks open."""
        self.retry()
        if open_socket := self._socket:
            with suppress(OSError):
                socket.socket.shutdown(open_socket, socket.SHUT_RDWR)  # This skips TLS, and wakes the reader.

    def stop(self) -> None:
        self._is_stopped = True
        self.reconnect()

    def _run(self) -> None:
        while not self._is_stopped:
            self._interrupted.clear()
            began, least_pause = time.monotonic(), 0
            try:
                self._connect_and_listen()
            except KeychainError:
                least_pause = _PAUSE_FOR_THE_USER
            except SetupError as error:
                least_pause = _PAUSE_FOR_THE_USER
                self._report(error)
            except websocket.WebSocketBadStatusException as error:
                # Such a refusal can pass by itself, as when the app has too many connections.
                if number := whole_number(part(error.resp_headers).get("handshake-autherrcode")):
                    self._report(refusal(number, error.status_code, ""))
            except (KbtrayError, OSError, ValueError, LookupError, websocket.WebSocketException) as error:
                if self._failures < 3:
                    log.info("The long connection ended: %s", type(error).__name__)
            except Exception:
                log.exception("The long connection failed")
            if self._socket and time.monotonic() - began > _STEADY_SECONDS:
                self._failures = 0
            self._socket = None
            pause = min(self._config["ReconnectInterval"], _FIRST_PAUSE * 2 ** min(self._failures, 20))
            self._failures += 1
            self._interrupted.wait(max(pause, least_pause) * random.uniform(0.75, 1.25))

    def _report(self, error: RefusalError) -> None:
        if str(error) != self.refusal and not self._is_stopped:
            log.warning("Feishu refused the long connection, with code %s", error.number)
            self.refusal = str(error)
            self._on_change(False)

    def _connect_and_listen(self) -> None:
        ticket = self._client.access.socket_ticket(self._client.access.login())
        self._configure(ticket.get("ClientConfig"))
        url = ticket["URL"]
        service = int(parse_qs(urlsplit(url).query)["service_id"][0])
        with _open_socket(url) as stream:
            connection = websocket.create_connection(
                url, tunnel.CONNECT_SECONDS, socket=stream, redirect_limit=0, suppress_origin=True
            )
            self.refusal = ""
            self._socket = getattr(stream, "socket", stream)  # TLS inside a proxy's TLS is a wrapper.
            if self._is_stopped:
                return
            self._on_change(True)
            try:
                self._listen(connection, service)
            finally:
                self._on_change(False)

    def _listen(self, connection: websocket.WebSocket, service: int) -> None:
        parts: dict[str, dict[int, bytes]] = {}
        ping_at, unanswered = 0.0, 0
        while True:
            if time.monotonic() >= ping_at:
                if unanswered >= _UNANSWERED_PINGS:
                    raise TimeoutError
                connection.send_binary(Frame(service=service, headers={"type": "ping"}).encode())
                ping_at, unanswered = time.monotonic() + self._config["PingInterval"], unanswered + 1
            connection.settimeout(max(0.05, ping_at - time.monotonic()))
            try:
                opcode, data = connection.recv_data()
            except websocket.WebSocketTimeoutException:
                continue
            if opcode == websocket.ABNF.OPCODE_CLOSE:
                return
            unanswered = 0
            with suppress(ValueError):  # A message that cannot be read here is still in the chat's history.
                frame = Frame.decode(data)
                is_event = frame.method == DATA and frame.headers.get("type") == "event"
                if frame.method == CONTROL and frame.payload:
                    self._configure(json.loads(frame.payload))
                elif is_event and (whole := _join(parts, frame)):
                    connection.send_binary(self._answer(frame, whole).encode())

    def _answer(self, frame: Frame, payload: bytes) -> Frame:
        began, code = time.monotonic(), 500
        try:
            self._on_event(json.loads(payload))
            code = 200
        except KbtrayError as error:
            log.warning("An event could not be stored: %s", type(error).__name__)
        except Exception:
            log.exception("An event could not be read")
        headers = {**frame.headers, "biz_rt": str(round((time.monotonic() - began) * 1000))}
        return replace(frame, headers=headers, payload=json.dumps({"code": code}).encode())

    def _configure(self, config: object) -> None:
        for name in self._config:
            seconds = config.get(name) if isinstance(config, dict) else None
            if isinstance(seconds, int | float) and seconds > 0:
                self._config[name] = seconds


def _join(waiting: dict[str, dict[int, bytes]], frame: Frame) -> bytes:
    """Return the whole event if this frame completes it, and otherwise keep the frame in `waiting`."""
    if (count := int(frame.headers.get("sum", "1"))) <= 1:
        return frame.payload
    parts = waiting.setdefault(name := frame.headers.get("message_id", ""), {})
    parts[int(frame.headers.get("seq", "0"))] = frame.payload
    if len(parts) == count:
        return b"".join(part for _, part in sorted(waiting.pop(name).items()))
    if len(waiting) > _MOST_SPLIT_EVENTS:
        del waiting[next(iter(waiting))]
    return b""


def _open_socket(url: str) -> socket.socket:
    """Connect through the proxy that requests would use, since websocket-client knows only some kinds."""
    parts = urlsplit(url)
    is_secure, host = parts.scheme == "wss", parts.hostname or ""
    port = parts.port or (443 if is_secure else 80)
    if proxy := tunnel.proxy_for(parts._replace(scheme="https" if is_secure else "http").geturl()):
        stream = tunnel.open_tunnel(proxy, host, port)
    else:
        stream = socket.create_connection((host, port), tunnel.CONNECT_SECONDS)
    return tunnel.with_tls(stream, host) if is_secure else stream

"""The long connection: who is connected, what they were sent, and what they acknowledged."""

import json
import logging
import queue
import random
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from websockets.exceptions import ConnectionClosed
from websockets.protocol import State
from websockets.sync.server import ServerConnection, serve

from .frames import CONTROL, DATA, Frame
from .messages import TENANT_KEY
from .routing import json_object
from .transport import cut

SERVICE_ID = 33554678
ACK_SECONDS = 3
RETRY_DELAYS = (15, 300, 3600, 21600)

# Kept out of the logging tree, so that tests of the client's log see only the client.
_log = logging.Logger(__name__)
_log.addHandler(logging.NullHandler())


class Connection(ServerConnection):
    def __init__(self, *arguments, **options):
        self.silent = False
        self.opened = threading.Event()
        super().__init__(*arguments, **options)

    def send_data(self):
        # A dead socket answers nothing at all, not even WebSocket's own pings and closes.
        if self.silent:
            self.protocol.data_to_send()
        else:
            super().send_data()


@dataclass(eq=False)
class Event:
    payload: dict
    attempts: list[float] = field(default_factory=list)  # When each delivery was tried.
    acks: list[int] = field(default_factory=list)  # Every answer's code, late ones included.
    acked: bool = False


class Events:
    def __init__(self, fake, seed):
        self.client_config = {
            "PingInterval": 120,
            "ReconnectInterval": 120,
            "ReconnectNonce": 30,
            "ReconnectCount": -1,
        }
        self.reachable = True
        self.subscribed = True
        self.max_connections = 50
        self.split = 1
        self.shuffle_parts = False
        self.connections = []
        self.published = []
        self.violations = []
        self.handshakes = 0
        self.pings = 0
        self._fake = fake
        self._dice = random.Random(seed)
        self._unused_paths = set()
        self._retry_at = {}
        self._awaited = {}
        # Frames leave from a thread of their own, so that a client that stops reading blocks no HTTP call.
        self._outbox = queue.SimpleQueue()

    def start(self):
        listener = socket.create_server(("127.0.0.1", 0))
        self._port = listener.getsockname()[1]
        self._server = serve(
            self._serve,
            sock=listener,
            process_request=self._check_handshake,
            process_response=self._register,
            create_connection=Connection,
            compression=None,
            ping_interval=None,
            open_timeout=2,
            close_timeout=0.2,
            logger=_log,
        )
        self._threads = [
            threading.Thread(target=target, name="fake-feishu-events", daemon=True)
            for target in (self._server.serve_forever, self._pump)
        ]
        for thread in self._threads:
            thread.start()

    def stop(self):
        self.reachable = False
        self.drop()
        self._outbox.put(None)
        self._server.shutdown()
        for thread in self._threads:
            thread.join()

    def fresh_url(self):
        device, ticket = self._dice.getrandbits(62), self._fake.new_id("")
        path = f"/ws/v2?device_id={device}&service_id={SERVICE_ID}&ticket={ticket}"
        self._unused_paths.add(path)
        return f"ws://127.0.0.1:{self._port}{path}"

    def drop(self):
        """Cut every socket, with no closing handshake."""
        with self._fake.lock:
            for connection in self.connections:
                cut(connection.socket)
            self.connections.clear()

    def silence(self):
        """Leave every socket open but dead, as after sleep. Each still takes its share of the events."""
        with self._fake.lock:
            for connection in self.connections:
                connection.silent = True

    def publish(self, event_type, body):
        fake = self._fake
        with fake.lock:
            if not self.subscribed:
                return None
            header = {
                "event_id": fake.new_id(""),
                "event_type": event_type,
                "create_time": str(fake.now_ms()),
                "token": "",
                "app_id": fake.app_id,
                "tenant_key": TENANT_KEY,
            }
            event = Event({"schema": "2.0", "header": header, "event": body})
            self.published.append(event)
            if self.connections or fake.quirks.retry_offline_events:
                self._attempt(event)
            return event

    def _attempt(self, event):
        now = self._fake.clock()
        self._retry_at.pop(event, None)
        if len(event.attempts) < len(RETRY_DELAYS):
            self._retry_at[event] = now + RETRY_DELAYS[len(event.attempts)]
        event.attempts.append(now)
        # A client that dies in mid-handshake never reaches _serve, which would remove it.
        self.connections[:] = [each for each in self.connections if each.state is not State.CLOSED]
        if not self.connections:
            return
        connection, fault = self._dice.choice(self.connections), self._fake.faults.for_event()
        if fault == "drop_socket":
            self.connections.remove(connection)
            cut(connection.socket)
        elif fault == "silence_socket":
            connection.silent = True
        elif fault == "lose_event":
            self._retry_at.pop(event, None)
        else:
            self._send(connection, event, event.payload)
            if fault == "duplicate_event":
                header = {**event.payload["header"], "event_id": self._fake.new_id("")}
                self._send(connection, event, {**event.payload, "header": header})

    def _send(self, connection, event, payload):
        data, parts = json.dumps(payload, ensure_ascii=False).encode(errors="backslashreplace"), self.split
        frame_id = self._fake.new_id("")  # The frame's `message_id` is not the chat message's.
        headers = {"type": "event", "message_id": frame_id, "trace_id": frame_id[::-1], "sum": str(parts)}
        for seq in self._dice.sample(range(parts), parts) if self.shuffle_parts else range(parts):
            part = data[len(data) * seq // parts : len(data) * (seq + 1) // parts]
            ids = self._dice.getrandbits(32), self._dice.getrandbits(64)
            frame = Frame(*ids, SERVICE_ID, DATA, {**headers, "seq": str(seq)}, part)
            self._outbox.put((connection, frame))
        self._awaited[connection, frame_id] = (event, frame, self._fake.clock())

    def _pump(self):
        while True:
            with suppress(queue.Empty, ConnectionClosed):
                if (item := self._outbox.get(timeout=0.02)) is None:
                    return
                connection, frame = item
                if connection.opened.wait(1):
                    connection.send(frame.encode())
            with self._fake.lock:
                now = self._fake.clock()
                for event in [event for event, due in self._retry_at.items() if due <= now]:
                    self._attempt(event)

    def _check_handshake(self, connection, request):
        with self._fake.lock:
            self.handshakes += 1
            if not self.reachable or self._fake.offline:
                return connection.respond(503, "unavailable")
            if request.path not in self._unused_paths:
                refusal = {"handshake-status": "403", "handshake-msg": "the ticket is used or unknown"}
            elif len(self.connections) >= self.max_connections:
                refusal = {
                    "handshake-status": "514",
                    "handshake-msg": "too many connections",
                    "handshake-autherrcode": "1000040350",
                }
            else:
                self._unused_paths.remove(request.path)
                return None
        response = connection.respond(403, "refused")
        response.headers.update(refusal)
        return response

    def _register(self, connection, request, response):
        # Before the client hears of it, or an event could fall between its catch-up and its socket.
        if response.status_code == 101:
            with self._fake.lock:
                self.connections.append(connection)

    def _serve(self, connection):
        connection.opened.set()
        with suppress(ConnectionClosed):
            for data in connection:
                with self._fake.lock:
                    try:
                        if not connection.silent:
                            self._receive(connection, Frame.decode(data))
                    except ValueError as error:
                        self.violations.append(str(error))
        with self._fake.lock, suppress(ValueError):
            self.connections.remove(connection)

    def _receive(self, connection, frame):
        if frame.method == CONTROL:
            if frame != Frame(0, 0, SERVICE_ID, CONTROL, {"type": "ping"}):
                raise ValueError(f"not a ping: {frame}")
            self.pings += 1
            config = json.dumps(self.client_config).encode()
            self._outbox.put((connection, Frame(0, 0, SERVICE_ID, CONTROL, {"type": "pong"}, config)))
            return
        key = (connection, frame.headers.get("message_id"))
        if key not in self._awaited:
            raise ValueError(f"an answer to no event: {frame}")
        event, last, sent_at = self._awaited.pop(key)
        code = (json_object(frame.payload) or {}).get("code")
        handling_ms = frame.headers.pop("biz_rt", "")
        echo = Frame(last.seq_id, last.log_id, SERVICE_ID, DATA, last.headers, frame.payload)
        if frame != echo or code not in (200, 500) or (code == 200 and not handling_ms.isdecimal()):
            raise ValueError(f"not the last frame with a code and biz_rt: {frame}")
        event.acks.append(code)
        if code == 200 and self._fake.clock() - sent_at <= ACK_SECONDS:
            event.acked = True
            self._retry_at.pop(event, None)

"""The browser and yt-dlp send every request through this proxy on loopback, so the private-address rule binds them."""

import re
import selectors
import socket
import socketserver
import ssl
import threading
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from kbtray.core.addresses import host_of, is_intranet, is_private_host, is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.net import http_client, tunnel
from kbtray.net.reach import Reach

_LONGEST_HEAD = 1 << 18
_HOP_HEADER = re.compile(rb"(?im)^(?:proxy-)?connection:.*\n|^keep-alive:.*\n")


class GuardingProxy(socketserver.ThreadingTCPServer):
    """A GuardingProxy connects its client to public and trusted hosts only, and notes which were private."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, trusted_hosts: Sequence[str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages: list[str] = []  # the addresses that the browser's main frame has gone to
        self.refusal = ""  # why the latest refused request was refused
        self._trusted_hosts = trusted_hosts
        self._private_hosts: set[str] = set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def port(self) -> int:
        return int(self.server_address[1])

    @property
    def was_private(self) -> bool:
        """Tell whether a page came from an intranet. Once the pages are known, what they load does not count."""
        if not self.pages:
            return bool(self._private_hosts)
        return any(
            host_of(url) in self._private_hosts or is_intranet(url, self._trusted_hosts) for url in self.pages
        )

    def connect(self, url: str, upstream: str) -> socket.socket:
        """Connect to the address, through the system's proxy if `upstream` names one, unless it is forbidden."""
        reach, parts = Reach(self._trusted_hosts), urlsplit(url)
        host, port = host_of(url), parts.port or 80
        if upstream:
            reach.enter(url, private=is_private_host(host))
            if parts.scheme == "http" and tunnel.is_http_proxy(upstream):
                connection = tunnel.connect_to_proxy(upstream)
            else:
                connection = tunnel.open_tunnel(upstream, host, port)
        else:
            connection = http_client.connect(host, port, tunnel.CONNECT_SECONDS, url, reach)
        if reach.was_private:
            self._private_hosts.add(host)
        connection.settimeout(None)
        return connection


class _Handler(socketserver.BaseRequestHandler):
    server: GuardingProxy

    def handle(self) -> None:
        # Hanging up shows the browser a failed request, and the page nothing about why.
        with suppress(OSError, ValueError):
            try:
                self._forward()
            except KbtrayError as error:
                self.server.refusal = str(error)

    def _forward(self) -> None:
        head, rest = _read_head(self.request)
        line, _, headers = head.partition(b"\r\n")
        method, target, version = line.decode("latin-1").split(" ")
        url = f"https://{target}/" if method == "CONNECT" else target
        if not is_web_address(url):
            return
        upstream = tunnel.proxy_for(url)
        with self.server.connect(url, upstream) as remote:
            if method == "CONNECT":
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            elif not tunnel.is_http_proxy(upstream):
                path = "/" + target.split("/", 3)[3]
                rest = _closing(f"{method} {path} {version}\r\n".encode("latin-1") + headers) + rest
            else:
                rest = _closing(head + tunnel.login_header(upstream)) + rest
            remote.sendall(rest)
            _relay(self.request, remote, is_tunnel=method == "CONNECT")


def _read_head(connection: socket.socket, data: bytes = b"") -> tuple[bytes, bytes]:
    """Return the first line and the headers, each with its line break, and then what came after them."""
    while not (end := re.search(rb"(?<=\n)\r?\n", data)):
        if len(data) > _LONGEST_HEAD or not (more := connection.recv(1 << 16)):
            raise ConnectionError
        data += more
    return data[: end.start()], data[end.end() :]


def _closing(head: bytes) -> bytes:
    """Make the head close its connection, or the browser would send another host's request down it."""
    return _HOP_HEADER.sub(b"", head) + b"Connection: close\r\n\r\n"


def _final_answer(remote: socket.socket, start: bytes) -> bytes:
    head, rest = _read_head(remote, start)
    while re.match(rb"\S+ 1\d\d", head):
        head, rest = _read_head(remote, rest)
    return _closing(head) + rest


def _relay(browser: socket.socket, remote: socket.socket, *, is_tunnel: bool) -> None:
    awaits_answer = not is_tunnel
    with selectors.DefaultSelector() as selector:
        selector.register(browser, selectors.EVENT_READ, (browser, remote))
        selector.register(remote, selectors.EVENT_READ, (remote, browser))
        while True:
            for key, _ in selector.select():
                source, sink = key.data
                source.setblocking(False)
                try:
                    data = source.recv(1 << 16)
                except (ssl.SSLWantReadError, BlockingIOError):
                    continue  # An https:// proxy also sends TLS records that hold no data.
                finally:
                    source.setblocking(True)
                if not data:
                    return
                if source is remote and awaits_answer:
                    data, awaits_answer = _final_answer(remote, data), False
                sink.sendall(data)

"""A proxy on loopback that every request of the browser goes through, so that the private-address rule binds it."""

import base64
import re
import selectors
import socket
import socketserver
import threading
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

import socks
from requests.utils import get_auth_from_url, get_environ_proxies, prepend_scheme_if_needed, select_proxy

from kbtray.core.addresses import host_of, is_intranet, is_private_host, is_web_address
from kbtray.core.errors import PrivateAddressError
from kbtray.net import http_client
from kbtray.net.reach import Reach

_CONNECT_SECONDS = 15
_LONGEST_HEAD = 1 << 18
_HOP_HEADER = re.compile(rb"(?im)^(?:proxy-)?connection:.*\n|^keep-alive:.*\n")
_PROXY_TYPES = {
    "http": socks.HTTP,
    **dict.fromkeys(("socks4", "socks4a"), socks.SOCKS4),
    **dict.fromkeys(("socks", "socks5", "socks5h"), socks.SOCKS5),
}


class GuardingProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, trusted_hosts: Sequence[str]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages: list[str] = []  # the addresses that the browser's main frame has gone to
        self.refusal = ""  # the latest
        self._trusted_hosts = trusted_hosts
        self._private_hosts: set[str] = set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def port(self) -> int:
        return int(self.server_address[1])

    @property
    def was_private(self) -> bool:
        """Whether a page came from an intranet. Once the pages are known, what they load does not count."""
        if not self.pages:
            return bool(self._private_hosts)
        return any(
            host_of(url) in self._private_hosts or is_intranet(url, self._trusted_hosts) for url in self.pages
        )

    def connect(self, url: str, upstream: str) -> socket.socket:
        reach, parts = Reach(self._trusted_hosts), urlsplit(url)
        host, port = host_of(url), parts.port or 80
        if upstream:
            reach.enter(url, private=is_private_host(host))
            connection = _through(upstream, host, port, is_tunnel=parts.scheme == "https")
        else:
            connection = http_client.connect(host, port, _CONNECT_SECONDS, url, reach)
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
            except PrivateAddressError as error:
                self.server.refusal = str(error)

    def _forward(self) -> None:
        head, rest = _read_head(self.request)
        line, _, headers = head.partition(b"\r\n")
        method, target, version = line.decode("latin-1").split(" ")
        url = f"https://{target}/" if method == "CONNECT" else target
        if not is_web_address(url):
            return
        upstream = select_proxy(url, get_environ_proxies(url)) or ""
        upstream = upstream and prepend_scheme_if_needed(upstream, "http")
        with self.server.connect(url, upstream) as remote:
            if method == "CONNECT":
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            elif not upstream.startswith("http:"):
                path = "/" + target.split("/", 3)[3]
                rest = _closing(f"{method} {path} {version}\r\n".encode("latin-1") + headers) + rest
            else:
                rest = _closing(head + _proxy_login(upstream)) + rest
            remote.sendall(rest)
            _relay(self.request, remote, is_tunnel=method == "CONNECT")


def _through(upstream: str, host: str, port: int, *, is_tunnel: bool) -> socket.socket:
    proxy, (user, password) = urlsplit(upstream), get_auth_from_url(upstream)
    if proxy.scheme == "http" and not is_tunnel:
        return socket.create_connection((host_of(upstream), proxy.port or 80), _CONNECT_SECONDS)
    if proxy.scheme not in _PROXY_TYPES:
        raise ConnectionError
    connection: socket.socket = socks.create_connection(
        (host, port),
        _CONNECT_SECONDS,
        proxy_type=_PROXY_TYPES[proxy.scheme],
        proxy_addr=proxy.hostname,
        proxy_port=proxy.port,
        proxy_username=user or None,
        proxy_password=password or None,
    )
    return connection


def _proxy_login(upstream: str) -> bytes:
    login = ":".join(get_auth_from_url(upstream)).encode()
    return b"Proxy-Authorization: Basic %s\r\n" % base64.b64encode(login) if login != b":" else b""


def _read_head(connection: socket.socket, data: bytes = b"") -> tuple[bytes, bytes]:
    """The first line and the headers, each with its line break, and what came after them."""
    while not (end := re.search(rb"(?<=\n)\r?\n", data)):
        if len(data) > _LONGEST_HEAD or not (more := connection.recv(1 << 16)):
            raise ConnectionError
        data += more
    return data[: end.start()], data[end.end() :]


def _closing(head: bytes) -> bytes:
    """One request to a connection, or the browser would send another host's request down it."""
    return _HOP_HEADER.sub(b"", head) + b"Connection: close\r\n\r\n"


def _final_answer(remote: socket.socket) -> bytes:
    head, rest = _read_head(remote)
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
                if source is remote and awaits_answer:
                    data, awaits_answer = _final_answer(remote), False
                elif not (data := source.recv(1 << 16)):
                    return
                sink.sendall(data)

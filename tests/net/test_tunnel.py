"""A fetch, the browser's proxy and Feishu's socket must treat each kind of proxy alike. All of it is on loopback."""

import http.client
import selectors
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import websocket
from websockets.sync.server import serve

from kbtray.core.errors import KbtrayError, ProxyDownError
from kbtray.feishu.inbox.connection import _open_socket
from kbtray.net import http_client, proxy_faults, tunnel
from kbtray.net.guarding_proxy import GuardingProxy
from kbtray.net.reach import Reach
from tests.support.site import Site

SCHEMES = ["http", "https", "socks", "socks5", "socks5h", "HTTP"]
LOGIN = b"Proxy-Authorization: Basic dXNlcjp3QHJk"  # user:w@rd


class Proxy(socketserver.ThreadingTCPServer):
    """This speaks HTTP, HTTP over TLS or SOCKS5, and connects to 127.0.0.1 whatever host it is asked for."""

    daemon_threads = True

    def __init__(self, scheme, tls):
        super().__init__(("127.0.0.1", 0), None)
        self.scheme, self.tls = scheme, tls
        self.url = f"{scheme}://user:w%40rd@127.0.0.1:{self.server_address[1]}"
        self.first_bytes, self.hosts, self.logins = [], [], []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, client, _):
        self.first_bytes.append(client.recv(1000, socket.MSG_PEEK))
        with suppress(OSError):
            if self.scheme == "https":
                client = self.tls.wrap_socket(client, server_side=True)
            with client:
                port, request = self.socks(client) if self.scheme.startswith("socks") else self.http(client)
                with socket.create_connection(("127.0.0.1", port)) as server:
                    server.sendall(request)
                    relay(client, server)

    def http(self, client):
        request = b""
        while b"\r\n\r\n" not in request:
            request += client.recv(65536)
        method, target, rest = request.split(b" ", 2)
        address = urlsplit(f"//{target.decode()}" if method == b"CONNECT" else target.decode())
        self.hosts.append(address.hostname)
        self.logins.append(LOGIN in request)
        if method != b"CONNECT":
            return address.port, b" ".join([method, address.path.encode(), rest])
        client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
        return address.port, b""

    def socks(self, client):
        client.recv(100)
        client.sendall(b"\5\2")
        self.logins.append(client.recv(100) == b"\1\4user\4w@rd")
        client.sendall(b"\1\0")
        request = client.recv(300)
        self.hosts.append(request[5:-2].decode() if request[3] == 3 else "a number")
        client.sendall(b"\5\0\0\1" + bytes(6))
        return int.from_bytes(request[-2:]), b""


def relay(one, other):
    with selectors.DefaultSelector() as selector:
        selector.register(one, selectors.EVENT_READ, other)
        selector.register(other, selectors.EVENT_READ, one)
        while data := (ready := selector.select()[0][0]).fileobj.recv(65536):
            ready.data.sendall(data)


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    file = tmp_path_factory.mktemp("tls") / "server.pem"
    names = "subjectAltName=IP:127.0.0.1,DNS:localhost"
    making = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext {names}"
    subprocess.run([*making.split(), "-keyout", file, "-out", file], check=True, capture_output=True)
    return file


@pytest.fixture
def tls(pem, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(pem)
    return getattr(context, "_ctx", context)  # truststore's wrapper serves only clients.


@pytest.fixture(params=SCHEMES)
def proxy(request, tls, monkeypatch):
    with Proxy(request.param, tls) as proxy:
        monkeypatch.setenv("all_proxy", proxy.url)
        yield proxy


def assert_used_once(proxy, host="localhost"):
    assert proxy.hosts == [host]
    assert proxy.logins == [True]
    if proxy.scheme == "https":
        assert [data[:2] for data in proxy.first_bytes] == [b"\x16\x03"]  # a TLS handshake


def fetch(url):
    return http_client.download(url, Reach(on_purpose=True), limit=lambda _: 1000).body


@contextmanager
def browser_connection():
    with GuardingProxy(["localhost"]) as guard:
        connection = http.client.HTTPConnection("127.0.0.1", guard.port, timeout=30)
        try:
            yield guard, connection
        finally:
            connection.close()
            guard.shutdown()


def test_a_fetch(proxy, tls):
    with Site(tls=tls) as site:
        assert fetch(site.serve("/a", "fetched").replace("127.0.0.1", "localhost")) == b"fetched"
    assert_used_once(proxy, "a number" if proxy.scheme == "socks5" else "localhost")


def test_the_browsers_tunnel(proxy, site):
    site.serve("/a", "x" * 300_000)
    with browser_connection() as (_, connection):
        connection.set_tunnel("localhost", site.server_port)
        connection.request("GET", "/a")
        assert connection.getresponse().read() == b"x" * 300_000
    assert_used_once(proxy)


def test_the_browsers_plain_request_with_a_long_body(proxy, site):
    url = site.handle("/a", lambda request: request.reply(request.rfile.read(3_000_000)[-5:]))
    with browser_connection() as (_, connection):
        connection.request("POST", url.replace("127.0.0.1", "localhost"), b"hello" * 600_000)
        assert connection.getresponse().read() == b"hello"
    assert_used_once(proxy)


def test_feishus_socket(proxy, tls):
    with serve(lambda client: client.send(client.recv() * 2), "127.0.0.1", 0, ssl=tls) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"wss://localhost:{server.socket.getsockname()[1]}/"
        with _open_socket(url) as stream:
            connection = websocket.create_connection(url, 30, socket=stream)
            connection.settimeout(0.05)
            with pytest.raises(websocket.WebSocketTimeoutException):
                connection.recv()
            connection.settimeout(30)
            connection.send("ab")
            assert connection.recv() == "abab"
            connection.close()
    assert_used_once(proxy)


def test_an_https_proxy_that_is_not_trusted_never_gets_the_password(tls, site, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with Proxy("https", tls) as proxy, pytest.raises(ssl.SSLCertVerificationError):
        tunnel.open_tunnel(proxy.url, "localhost", site.server_port)
    assert proxy.logins == []


def test_a_proxy_that_refuses_gives_no_tunnel(site):
    with pytest.raises(ConnectionError):
        tunnel.open_tunnel(site.base, "localhost", site.server_port)


def test_an_unknown_kind_of_proxy_is_refused_by_name_and_not_bypassed(site, monkeypatch):
    monkeypatch.setenv("all_proxy", site.base.replace("http://", "quic://user:word@"))
    url = site.serve("/a", "direct").replace("127.0.0.1", "localhost")
    for attempt in (lambda: fetch(url), lambda: _open_socket(url.replace("http:", "ws:"))):
        with pytest.raises(KbtrayError, match="cannot use a quic:// proxy"):
            attempt()
    with browser_connection() as (guard, connection), pytest.raises(ConnectionError):
        connection.request("GET", url)
        connection.getresponse()
    assert "cannot use a quic:// proxy" in guard.refusal
    assert site.requests == []


@pytest.mark.parametrize("scheme", ["http", "https", "socks5h"])
@pytest.mark.parametrize("url", ["http://news.example/a", "https://news.example/a"])
def test_a_proxy_that_is_down_is_named_without_its_password_or_the_site(monkeypatch, scheme, url):
    with socket.socket() as reserved:  # Nothing listens on it.
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        monkeypatch.setenv("all_proxy", f"{scheme}://user:word@{address}/")
        for attempt in (lambda: fetch(url), proxy_faults.check_proxies):
            with pytest.raises(ProxyDownError, match=f"^The proxy {address} is down"):
                attempt()


def test_a_proxy_that_answers_is_blamed_only_for_a_refused_login(site, monkeypatch):
    monkeypatch.setenv("all_proxy", site.base)
    assert proxy_faults.check_proxies() == site.base.removeprefix("http://")
    with pytest.raises(KbtrayError) as refused:
        fetch("https://news.example/a")  # This server opens no tunnels.
    assert not isinstance(refused.value, ProxyDownError)
    site.serve("http://news.example/a", status=407)
    with pytest.raises(ProxyDownError, match="user name and password"):
        fetch("http://news.example/a")

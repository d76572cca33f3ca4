"""This module opens raw connections through the system's proxy, for traffic that requests cannot carry.

It chooses and speaks to a proxy as requests does, so the browser and Feishu's socket take the route of any fetch.
"""

import socket
import ssl
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.parse import urlsplit

import socks
import truststore
from requests.adapters import HTTPAdapter
from requests.utils import get_auth_from_url, get_environ_proxies, select_proxy
from urllib3.util.ssltransport import SSLTransport

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

CONNECT_SECONDS = 15
_HTTP_PORTS = {"http": 80, "https": 443}
_SOCKS = {"socks4": socks.SOCKS4, "socks4a": socks.SOCKS4, "socks5": socks.SOCKS5, "socks5h": socks.SOCKS5}


def proxy_for(url: str) -> str:
    """Return the address of the proxy for this http or https address, or "" if it is reached directly."""
    proxy = select_proxy(url, get_environ_proxies(url))
    return checked_proxy(proxy) if proxy else ""


def checked_proxy(proxy: str) -> str:
    """Return the proxy's address with a scheme that both requests and this module know, or refuse it."""
    scheme, _, rest = proxy.partition("://") if "://" in proxy else ("http", "", proxy)
    # WORKAROUND: GNOME writes a SOCKS proxy as socks://, which requests refuses for naming no version.
    scheme = "socks5h" if scheme.lower() == "socks" else scheme.lower()
    if scheme not in _HTTP_PORTS | _SOCKS:
        raise KbtrayError(
            tr("kbtray cannot use a {scheme}:// proxy. Set an HTTP or SOCKS one.", scheme=scheme)
        )
    return f"{scheme}://{rest}"


def is_http_proxy(proxy: str) -> bool:
    """Tell whether the proxy takes requests for http addresses as they are, with no tunnel."""
    return urlsplit(proxy).scheme in _HTTP_PORTS


def connect_to_proxy(proxy: str) -> socket.socket:
    """Connect to an HTTP proxy. An https:// one is sent nothing until its certificate has been checked."""
    parts = urlsplit(proxy)
    host = parts.hostname or ""
    connection = socket.create_connection((host, parts.port or _HTTP_PORTS[parts.scheme]), CONNECT_SECONDS)
    return with_tls(connection, host) if parts.scheme == "https" else connection


def login_header(proxy: str) -> bytes:
    """Return the header line that signs in to an HTTP proxy, or nothing if its address has no user name."""
    headers = HTTPAdapter().proxy_headers(proxy)
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode()


def open_tunnel(proxy: str, host: str, port: int) -> socket.socket:
    """Return a connection to the host through the proxy. Any failure is an OSError or a ValueError."""
    if not is_http_proxy(proxy):
        return _through_socks(proxy, host, port)
    target = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}").encode()
    connection = connect_to_proxy(proxy)
    try:
        connection.sendall(
            b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (target, target, login_header(proxy))
        )
        with HTTPResponse(connection, method="CONNECT") as response:
            response.begin()
        if response.status != HTTPStatus.OK:
            raise ConnectionRefusedError
    except (OSError, ValueError, HTTPException) as error:
        connection.close()
        raise ConnectionError("The proxy opened no tunnel.") from error
    return connection


def with_tls(connection: socket.socket, host: str) -> Any:
    """Start TLS on the connection, trusting the system's certificates. The connection is closed if that fails."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not isinstance(connection, ssl.SSLSocket):
        return context.wrap_socket(connection, server_hostname=host)
    try:
        # WORKAROUND: The ssl module cannot wrap a socket twice, which a tunnel through an https:// proxy needs.
        return SSLTransport(connection, context, host)
    except OSError:
        connection.close()
        raise


def _through_socks(proxy: str, host: str, port: int) -> socket.socket:
    parts, (user, password) = urlsplit(proxy), get_auth_from_url(proxy)
    connection: socket.socket = socks.create_connection(
        (host, port),
        CONNECT_SECONDS,
        proxy_type=_SOCKS[parts.scheme],
        proxy_addr=parts.hostname,
        proxy_port=parts.port,
        proxy_rdns=True,  # The local DNS may be the very thing that the proxy is there to avoid.
        proxy_username=user or None,
        proxy_password=password or None,
    )
    return connection

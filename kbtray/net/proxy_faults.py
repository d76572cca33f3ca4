"""This module tells a fault of the proxy itself from one of the site behind it."""

import socket
from collections.abc import Sequence
from http import HTTPStatus
from urllib.parse import urlsplit
from urllib.request import getproxies

import socks
from urllib3.exceptions import ConnectTimeoutError, ProxyError

from kbtray.core.errors import ProxyDownError
from kbtray.core.i18n import tr
from kbtray.net.tunnel import CONNECT_SECONDS, checked_proxy, proxy_for

_USUAL_PORTS = {"http": 80, "https": 443}
_USUAL_SOCKS_PORT = 1080


def proxy_fault(causes: Sequence[BaseException], url: str) -> ProxyDownError | None:
    """Return the error to report if a request for `url`, which failed for these causes, never got past the proxy."""
    for cause in causes:
        # With an HTTP proxy, the only connection that urllib3 opens is the one to the proxy.
        inner = cause.original_error if isinstance(cause, ProxyError) else None
        if isinstance(inner, ConnectTimeoutError) or isinstance(cause, socks.ProxyConnectionError):
            return _not_answering(proxy_for(url))
        # WORKAROUND: http.client gives the status of a refused tunnel only in its message.
        wants_login = f"failed: {HTTPStatus.PROXY_AUTHENTICATION_REQUIRED.value}" in str(inner)
        if wants_login or isinstance(cause, socks.SOCKS5AuthError):
            return login_refused(url)
    return None


def login_refused(url: str) -> ProxyDownError:
    """Return the error for a proxy that has asked for a login when it was asked for `url`."""
    name = _name_of(proxy_for(url))
    return ProxyDownError(tr("The proxy {proxy} needs the right user name and password.", proxy=name))


def system_proxies() -> list[str]:
    """Return the addresses of the proxies that the system names for the web."""
    named = getproxies()
    return list(dict.fromkeys(filter(None, (named.get(kind) or named.get("all") for kind in _USUAL_PORTS))))


def check_proxies() -> str:
    """Connect to each of the system's proxies and return their names, or raise the error that a fetch would meet."""
    proxies = [checked_proxy(proxy) for proxy in system_proxies()]
    for proxy in proxies:
        parts = urlsplit(proxy)
        try:
            port = parts.port or _USUAL_PORTS.get(parts.scheme, _USUAL_SOCKS_PORT)
            socket.create_connection((parts.hostname or "", port), CONNECT_SECONDS).close()
        except (OSError, ValueError):
            raise _not_answering(proxy) from None
    return ", ".join(dict.fromkeys(map(_name_of, proxies)))


def _not_answering(proxy: str) -> ProxyDownError:
    name = _name_of(proxy)
    return ProxyDownError(tr("The proxy {proxy} is down. Saved links wait until it is back.", proxy=name))


def _name_of(proxy: str) -> str:
    """Return the proxy's host and port, without the password that its address may hold."""
    return proxy.partition("://")[2].rpartition("@")[2].rstrip("/")

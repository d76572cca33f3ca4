"""This module downloads within the limits on size and time, and keeps to the rule on private addresses."""

import socket
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from http.cookiejar import CookieJar
from io import BytesIO
from typing import IO, Any
from urllib.parse import urljoin, urlsplit

import requests
import truststore
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import get_auth_from_url, requote_uri, select_proxy

from kbtray.core.addresses import (
    host_of,
    is_private_host,
    is_web_address,
    private_answers,
    server_of,
    without_credentials,
)
from kbtray.core.errors import ErrorCode, KbtrayError, OfflineError, PassingError, PrivateAddressError
from kbtray.core.i18n import tr
from kbtray.core.limits import check_size
from kbtray.core.loading import import_lock
from kbtray.net.proxy_faults import login_refused, proxy_fault
from kbtray.net.reach import Reach
from kbtray.net.tunnel import CONNECT_SECONDS, checked_proxy, proxy_for

truststore.inject_into_ssl()

FETCH_SECONDS = 60
MOST_REDIRECTS = 10
_HEADERS = {
    # Many sites refuse a client that does not look like a browser.
    "User-Agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36",
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8",
}
_CODES_OF_REFUSALS = {
    **dict.fromkeys((401, 402, 403), ErrorCode.SIGN_IN),
    **dict.fromkeys((405, 406, 412, 418), ErrorCode.CHALLENGE),  # Firewalls give these to what is no browser.
}
_PASSING_STATUSES = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS}


class StatusError(KbtrayError):
    """A web server answered with an HTTP status that trying again will not change, such as 404."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status
        self.code = _CODES_OF_REFUSALS.get(status, ErrorCode.GONE)


class BusyError(PassingError):
    """The server is busy or broken, and may answer later."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Download:
    """A Download is what a server sent for an address."""

    url: str  # after redirects, and with no password, which the page's relative links would inherit
    content_type: str  # the whole header
    body: bytes
    file_name: str = ""  # if the server suggests one


def download(
    url: str,
    reach: Reach,
    *,
    limit: Callable[[str], int],
    headers: Mapping[str, str] | None = None,
    cookies: CookieJar | None = None,
    check_redirect: Callable[[str], None] = lambda url: None,
    seconds: float = FETCH_SECONDS,
    into: IO[bytes] | None = None,
) -> Download:
    """Fetch the address, and follow its redirects.

    `limit` gives the most bytes, after decompression, for a Content-Type. With `into`, they go to that file instead of
    the result. The transfer runs on a second thread, since a socket's timeout bounds neither a DNS lookup nor headers
    that come slowly.
    """
    deadline = time.monotonic() + seconds
    result: Future[Download] = Future()

    def transfer() -> None:
        try:
            with _GuardedSession(reach) as session:
                session.headers.update({**_HEADERS, **(headers or {})})
                session.cookies.update(cookies or {})
                with session.follow(url, check_redirect, deadline) as response:
                    result.set_result(_read(response, limit, deadline, into))
        except (requests.RequestException, urllib3.exceptions.HTTPError, UnicodeError) as error:
            result.set_exception(TimeoutError() if time.monotonic() >= deadline else explain(error, url))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=transfer, name="download", daemon=True).start()
    try:
        return result.result(seconds)
    except TimeoutError:
        message = tr("{host} took longer than {seconds:g} seconds.", host=host_of(url), seconds=seconds)
        raise PassingError(message) from None


def service_session() -> requests.Session:
    """Return a session for a service that the user named in the settings, which may be on any address."""
    return _Session()


def explain(error: BaseException, url: str) -> KbtrayError:
    """Put a transport failure in plain words. The library's own message would quote the whole address."""
    host = host_of(url)
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    lookup = next((cause for cause in causes if isinstance(cause, socket.gaierror)), None)
    if isinstance(error, ValueError):
        return KbtrayError(tr("This is not a valid web address."))
    # After a redirect, the request that failed may have gone through another proxy than the first.
    last_url = getattr(getattr(error, "request", None), "url", None) or url
    if fault := proxy_fault(causes, last_url):
        return fault
    if not is_private_host(host) and ((lookup and lookup.errno == socket.EAI_AGAIN) or not _has_network()):
        return OfflineError(tr("This computer seems to be offline."))
    if isinstance(error, requests.exceptions.ProxyError):
        return OfflineError(tr("The proxy did not connect to {host}.", host=host))
    if any(hasattr(cause, "verify_code") for cause in causes):
        return KbtrayError(tr("The security certificate of {host} is not trusted.", host=host))
    if lookup:
        return PassingError(tr("The name {host} was not found.", host=host))
    if isinstance(error, requests.Timeout):
        return PassingError(tr("{host} did not answer in time.", host=host))
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return PassingError(tr("{host} refused the connection.", host=host))
    return PassingError(tr("The connection to {host} broke off.", host=host))


def referer(page: str, url: str, *, is_private: bool) -> dict[str, str]:
    """Return the Referer header, since hosts of images and sound refuse a foreign or missing one.

    Of a private page, another host learns only the site.
    """
    if not page:
        return {}
    is_whole = not is_private or host_of(page) == host_of(url)
    shown = page.partition("#")[0] if is_whole else f"{urlsplit(page).scheme}://{server_of(page)}/"
    return {"Referer": requote_uri(shown)}


def _has_network() -> bool:
    with import_lock:
        import psutil  # noqa: PLC0415
    up = {name for name, interface in psutil.net_if_stats().items() if interface.isup}
    return any(
        entry.family in (socket.AF_INET, socket.AF_INET6)
        and not entry.address.startswith(("127.", "169.254.", "::1", "fe80"))
        for name, entries in psutil.net_if_addrs().items()
        if name in up
        for entry in entries
    )


def _read(
    response: requests.Response, limit: Callable[[str], int], deadline: float, into: IO[bytes] | None
) -> Download:
    _check_status(response.status_code, response.url)
    content_type = response.headers.get("Content-Type", "")
    most = limit(content_type)
    check_size(response.raw.length_remaining or 0, most)
    body = BytesIO()
    sink = into or body
    while chunk := response.raw.read1(1 << 18, decode_content=True):
        sink.write(chunk)
        check_size(sink.tell(), most)
        if time.monotonic() > deadline:
            raise TimeoutError
    disposition = Message()
    disposition["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    url = without_credentials(response.url)
    return Download(url, content_type, body.getvalue(), disposition.get_filename(""))


def _check_status(status: int, url: str) -> None:
    """Raise the error for a status other than success. Its words must suit a picture or a file as well as a page."""
    host = host_of(url)
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED and proxy_for(url):
        raise login_refused(url)
    if status in _PASSING_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise BusyError(tr("{host} is busy or broken (HTTP {status}).", host=host, status=status), status)
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise StatusError(tr("This address does not exist (HTTP {status}).", status=status), status)
    if status >= HTTPStatus.MULTIPLE_CHOICES:
        message = tr("{host} refused to send it (HTTP {status}).", host=host, status=status)
        raise StatusError(message, status)


class _Session(requests.Session):
    """This session uses the system's proxies and certificates. It never reads ~/.netrc, and never redirects."""

    def __init__(self) -> None:
        super().__init__()
        self.auth = lambda request: request

    def merge_environment_settings(self, url: Any, *arguments: Any, **options: Any) -> Any:
        settings = super().merge_environment_settings(url, *arguments, **options)
        if proxy := select_proxy(url, settings["proxies"]):
            settings["proxies"] = {"all": checked_proxy(proxy)}
        return settings

    def get_redirect_target(self, resp: requests.Response) -> None:
        # WORKAROUND: requests would read a redirect's whole body, however large, even when told not to follow it.
        return None


class _GuardedSession(_Session):
    def __init__(self, reach: Reach) -> None:
        super().__init__()
        for scheme in ("http://", "https://"):
            self.mount(scheme, _GuardedAdapter(reach))

    def follow(self, url: str, check_redirect: Callable[[str], None], deadline: float) -> requests.Response:
        for _ in range(MOST_REDIRECTS + 1):
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            login = get_auth_from_url(url)
            timeout = (min(CONNECT_SECONDS, left), left)
            response = self.get(url, stream=True, timeout=timeout, auth=login if any(login) else None)
            if not response.is_redirect:
                return response
            response.close()
            try:
                url = urljoin(url, requests.Session.get_redirect_target(self, response) or "")
            except ValueError:
                url = ""
            if not is_web_address(url):
                raise KbtrayError(tr("The page redirects to something that is not a web address."))
            check_redirect(url)
        raise KbtrayError(tr("The page redirects more than {count} times.", count=MOST_REDIRECTS))


class _GuardedAdapter(HTTPAdapter):
    def __init__(self, reach: Reach) -> None:
        super().__init__()
        self._reach = reach

    def get_connection_with_tls_context(
        self, request: Any, verify: Any, proxies: Any = None, cert: Any = None
    ) -> Any:
        pool: Any = super().get_connection_with_tls_context(request, verify, proxies, cert)
        url, reach = request.url, self._reach
        if select_proxy(url, proxies):
            reach.enter(url, private=is_private_host(host_of(url)))
            return pool

        class GuardedConnection(type(pool).ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                return connect(self.host, self.port, self.timeout, url, reach)

        pool.ConnectionCls = GuardedConnection
        return pool


def connect(host: str, port: int, timeout: float, url: str, reach: Reach) -> socket.socket:
    """Connect to the very address that was checked, so that a second DNS answer cannot swap it."""
    answers = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    private = private_answers(host_of(url), answers)
    *others, last = answers

    def attempt(address: str) -> socket.socket:
        reach.enter(url, private=address in private)
        return socket.create_connection((address, port), timeout)

    for address in others:
        try:
            return attempt(address)
        except (OSError, PrivateAddressError):
            continue
    return attempt(last)

"""The one client for Feishu and Lark. Every method blocks, and any thread may call it."""

import json
import logging
import random
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from email.message import Message
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import requests
import urllib3

from kbtray import net
from kbtray.addresses import host_of
from kbtray.context import Context
from kbtray.credentials import FEISHU_APP_SECRET
from kbtray.errors import KbtrayError, PassingError
from kbtray.feishu import refusals
from kbtray.feishu.budget import Budget
from kbtray.feishu.endpoints import Endpoint
from kbtray.feishu.refusals import GoneError, SetupError
from kbtray.feishu.throttle import Clock, Throttle
from kbtray.i18n import tr

log = logging.getLogger(__name__)

Json = dict[str, Any]
Query = Mapping[str, str | int]

LARGEST_FILE = 100 * 2**20  # Feishu's own limit
_TRIES = 5
_FIRST_PAUSE = 0.2
_TIMEOUT = (10, 30)
_TOKEN_MARGIN = 300
_LARGEST_ERROR = 10_000
_SOCKET_BUSY_CODES = (1, 1000040343)

_clients: dict[Context, "Client"] = {}
_clients_lock = threading.Lock()


def client_of(context: Context) -> "Client":
    """The client of this process, with its one token and one limiter. It follows the settings."""
    with _clients_lock:
        if context not in _clients:
            _clients[context] = Client(context)
        return _clients[context]


@dataclass(frozen=True)
class Login:
    base_url: str
    app_id: str
    secret: str = field(repr=False)


@dataclass(frozen=True)
class _Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    fields: Json  # empty unless the body is Feishu's envelope

    @property
    def code(self) -> int:
        return int(self.fields.get("code", 0))

    @property
    def data(self) -> Json:
        return data if isinstance(data := self.fields.get("data"), dict) else {}


class Client:
    """Failures are `RefusalError`, `PassingError` and `WaitError`, so a job can let them through.

    `bulk` marks a call that can wait: it leaves a reserve of the month's budget to the inbox.
    """

    def __init__(self, context: Context, login: Login | None = None) -> None:
        """`login` is for trying credentials before they are stored."""
        self.clock = Clock()
        self.budget = Budget(context, self.clock)
        self._context = context
        self._given_login = login
        self._throttle = Throttle(self.clock)
        self._session = net.service_session()
        self._token_lock = threading.Lock()
        self._token, self._token_owner, self._token_ends = "", ("", ""), 0.0

    def call(
        self,
        endpoint: Endpoint,
        query: Query | None = None,
        body: Json | None = None,
        *,
        bulk: bool = False,
        **path: str,
    ) -> Json:
        """The reply's `data`. `path` fills the endpoint's {names}."""
        return self._request(endpoint, path, query, body, bulk=bulk, is_file=False).data

    def pages(
        self,
        endpoint: Endpoint,
        query: Query | None = None,
        body: Json | None = None,
        *,
        bulk: bool = False,
        **path: str,
    ) -> Iterator[Json]:
        """The `data` of every page, empty ones included."""
        query, tokens = {"page_size": endpoint.page_size, **(query or {})}, set()
        while True:
            yield (data := self.call(endpoint, query, body, bulk=bulk, **path))
            if not data.get("has_more"):
                return
            token = data.get("page_token") or data.get("next_page_token")
            if not token or token in tokens:  # going on would spend the budget on one page
                raise PassingError(tr("Feishu broke off a listing. kbtray will try again."))
            tokens.add(token)
            query = {**query, "page_token": token}

    def items(
        self,
        endpoint: Endpoint,
        query: Query | None = None,
        body: Json | None = None,
        *,
        bulk: bool = False,
        **path: str,
    ) -> Iterator[Any]:
        for page in self.pages(endpoint, query, body, bulk=bulk, **path):
            yield from page.get("items") or page.get("files") or ()

    def download(
        self, endpoint: Endpoint, query: Query | None = None, *, bulk: bool = False, **path: str
    ) -> net.Download:
        reply = self._request(endpoint, path, query, None, bulk=bulk, is_file=True)
        disposition = Message()
        disposition["Content-Disposition"] = reply.headers.get("Content-Disposition", "")
        return net.Download(
            "", reply.headers.get("Content-Type", ""), reply.body, disposition.get_filename("")
        )

    def token(self) -> str:
        with self._token_lock:
            now, owner = self.clock.now(), self._app()
            if owner != self._token_owner or now >= self._token_ends:
                login = self._login()
                body = {"app_id": login.app_id, "app_secret": login.secret}
                fields = self._post_free("/open-apis/auth/v3/tenant_access_token/internal", body).fields
                token, seconds = fields.get("tenant_access_token"), fields.get("expire")
                if not (isinstance(token, str) and isinstance(seconds, int)):
                    raise self._not_feishu()
                self._token, self._token_owner = token, owner
                self._token_ends = now + max(seconds - _TOKEN_MARGIN, seconds / 2)
            return self._token

    def socket_ticket(self) -> Json:
        """`URL`, good for one connection, and `ClientConfig`."""
        login = self._login()
        return self._post_free(
            "/callback/ws/endpoint", {"AppID": login.app_id, "AppSecret": login.secret}
        ).data

    def _request(
        self,
        endpoint: Endpoint,
        path: Mapping[str, str],
        query: Query | None,
        body: Json | None,
        *,
        bulk: bool,
        is_file: bool,
    ) -> _Reply:
        address = "/open-apis" + endpoint.path.format(
            **{name: quote(part, safe="!:") for name, part in path.items()}
        )
        failure = _busy()
        for attempt in range(_TRIES):
            token = self.token()
            self._throttle.await_turn(endpoint)
            self.budget.take(bulk=bulk)
            try:
                reply = self._send(endpoint.method, address, query, body, token, is_file=is_file)
            except _NoReplyError as lost:
                if not lost.was_sent:
                    self.budget.give_back()
                failure = lost.explained
                if not isinstance(failure, PassingError) or (lost.was_sent and not endpoint.repeatable):
                    raise failure from None
                self._back_off(attempt)
                continue
            if reply.status < HTTPStatus.MULTIPLE_CHOICES and not reply.code and (is_file or reply.fields):
                return reply
            if reply.status >= HTTPStatus.BAD_REQUEST:
                self.budget.give_back()
            failure = _busy()
            self._prepare_retry(endpoint, reply, token, attempt)
        raise failure

    def _prepare_retry(self, endpoint: Endpoint, reply: _Reply, token: str, attempt: int) -> None:
        """Raises unless the failure can pass."""
        log_id = reply.headers.get("x-tt-logid", "none")
        log.info("%s: code %s, HTTP %s, log id %s", endpoint.path, reply.code, reply.status, log_id)
        if reply.code == refusals.QUOTA_CODE:
            raise self.budget.tenant_ran_out()
        if reply.code in refusals.TOKEN_CODES:
            with self._token_lock:
                if self._token == token:  # or another thread has replaced it already
                    self._token_ends = 0
        elif reply.code in refusals.BUSY_CODES or reply.status == HTTPStatus.TOO_MANY_REQUESTS:
            reset = reply.headers.get("x-ogw-ratelimit-reset", "")
            seconds = int(reset) if reset.isdecimal() else _FIRST_PAUSE * 2 ** (attempt + 1)
            self._throttle.pause(endpoint, seconds + random.uniform(0, _FIRST_PAUSE))
        elif _is_server_fault(reply):
            if not endpoint.repeatable:
                raise _busy()
            self._back_off(attempt)
        else:
            raise refusals.refusal(
                reply.code, reply.status, str(reply.fields.get("msg") or f"HTTP {reply.status}")
            )

    def _post_free(self, address: str, body: Json) -> _Reply:
        """A call that needs no token and is not counted."""
        failure = _busy()
        for attempt in range(_TRIES):
            try:
                reply = self._send("POST", address, None, body)
            except _NoReplyError as lost:
                if not isinstance(failure := lost.explained, PassingError):
                    raise failure from None
            else:
                is_busy = reply.code in (*refusals.BUSY_CODES, *_SOCKET_BUSY_CODES)
                if not (is_busy or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR):
                    if not reply.fields:
                        raise self._not_feishu()
                    if reply.code:
                        # The reply's own words are left out: they could quote the secret.
                        raise SetupError(str(refusals.refusal(reply.code, reply.status, "")), reply.code)
                    return reply
            self._back_off(attempt)
        raise failure

    def _send(
        self,
        method: str,
        address: str,
        query: Query | None,
        body: Json | None,
        token: str = "",
        *,
        is_file: bool = False,
    ) -> _Reply:
        url = self._app()[0].rstrip("/").removesuffix("/open-apis") + address
        headers = {"Content-Type": "application/json; charset=utf-8"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        content = bytearray()
        try:
            with self._session.request(
                method, url, params=query, json=body, headers=headers, timeout=_TIMEOUT, stream=True
            ) as response:
                for chunk in response.iter_content(1 << 16):
                    content += chunk
                    if max(len(content), response.raw.length_remaining or 0) > LARGEST_FILE:
                        raise GoneError(tr("This is larger than the limit of {size} MB.", size=100))
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise _NoReplyError(error, url) from None
        is_file = is_file and response.ok
        fields = _envelope(content) if not is_file or len(content) < _LARGEST_ERROR else {}
        # A JSON file that someone sent may have a `code` of its own.
        if is_file and ("Content-Disposition" in response.headers or fields.get("code", 0) < 10_000):
            fields = {}
        return _Reply(response.status_code, response.headers, bytes(content), fields)

    def _back_off(self, attempt: int) -> None:
        if attempt + 1 < _TRIES:
            self.clock.sleep(_FIRST_PAUSE * 2**attempt * random.uniform(0.5, 1.5))

    def _app(self) -> tuple[str, str]:
        source = self._given_login or self._context.settings.feishu
        return source.base_url, source.app_id

    def _login(self) -> Login:
        if self._given_login:
            return self._given_login
        base_url, app_id = self._app()
        if not (app_id and (secret := self._context.credentials.get(FEISHU_APP_SECRET))):
            raise SetupError(tr("Feishu is not set up. Open the settings, or run: kbtray feishu login"))
        return Login(base_url, app_id, secret)

    def _not_feishu(self) -> SetupError:
        return SetupError(
            tr("{host} does not answer as Feishu does. Check feishu.base_url.", host=host_of(self._app()[0]))
        )


class _NoReplyError(Exception):
    def __init__(self, error: Exception, url: str) -> None:
        self.explained = net.explain(error, url)
        # urllib3 wraps only the failures to connect in this way.
        self.was_sent = not any(isinstance(cause, urllib3.exceptions.MaxRetryError) for cause in error.args)


def _busy() -> KbtrayError:
    return PassingError(tr("Feishu is busy. kbtray will try again."))


def _is_server_fault(reply: _Reply) -> bool:
    is_garbled = reply.status < HTTPStatus.MULTIPLE_CHOICES and not reply.fields
    return (
        is_garbled or reply.code == refusals.TIMEOUT_CODE or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR
    )


def _envelope(content: bytearray) -> Json:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) and isinstance(fields.get("code"), int) else {}

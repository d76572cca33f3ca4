"""This module exchanges the App Secret for tokens, and for tickets to the long connection.

Feishu counts neither request against the monthly quota.
"""

import threading
from dataclasses import dataclass, field
from http import HTTPStatus

from kbtray.context import Context
from kbtray.core.addresses import host_of
from kbtray.core.i18n import tr
from kbtray.feishu.api import refusals
from kbtray.feishu.api.refusals import SetupError
from kbtray.feishu.api.shapes import Json
from kbtray.feishu.api.throttle import Clock
from kbtray.feishu.api.transport import Reply, Transport
from kbtray.settings.credentials import FEISHU_APP_SECRET
from kbtray.settings.service_secrets import ServiceSecret

_TOKEN_MARGIN = 300  # seconds before a token expires at which it is renewed
_BUSY_CODES = {*refusals.BUSY_CODES, 1, 1000040343}  # The last two come from the WebSocket's endpoint.


@dataclass(frozen=True)
class Login:
    """A Login holds the credentials of a Feishu app, and the server that they are for."""

    base_url: str
    app_id: str
    secret: str = field(repr=False)

    @property
    def form(self) -> dict[str, str]:
        """Return the credentials as the fields of an OAuth request."""
        return {"client_id": self.app_id, "client_secret": self.secret}


@dataclass(frozen=True)
class Token:
    """A Token authorises calls. It names its own server, so that a change of settings cannot send it to another."""

    base_url: str
    app_id: str
    text: str = field(repr=False)
    renew_at: float
    is_users: bool = False  # whether it acts as the user, and not as the app


class Access:
    """An Access gets the token for Feishu's API, shares it among all threads, and renews it when it is needed."""

    def __init__(self, context: Context, transport: Transport, clock: Clock) -> None:
        self._context = context
        self._transport = transport
        self._clock = clock
        self._lock = threading.Lock()
        self._token: Token | None = None

    def token(self) -> Token:
        """Return the token, or fetch a new one if it is about to expire or the settings name another app."""
        with self._lock:
            token, settings = self._token, self._context.settings.feishu
            is_ours = token and (token.base_url, token.app_id) == (settings.base_url, settings.app_id)
            if not (token and is_ours and self._clock.now() < token.renew_at):
                token = self._token = self.new_token(self.login())
            return token

    def new_token(self, login: Login) -> Token:
        """Fetch a token without keeping it. Setup calls this to check credentials before they are stored."""
        now, body = self._clock.now(), {"app_id": login.app_id, "app_secret": login.secret}
        fields = self._post(login, "/open-apis/auth/v3/tenant_access_token/internal", body).fields
        text, seconds = fields.get("tenant_access_token"), fields.get("expire")
        if not (isinstance(text, str) and isinstance(seconds, int)):
            raise refusals.not_feishu(login.base_url, "feishu.base_url")
        return Token(login.base_url, login.app_id, text, renewal_time(now, seconds))

    def drop(self, token: Token) -> None:
        """Forget a token that Feishu has rejected, unless another thread has replaced it already."""
        with self._lock:
            if self._token is token:
                self._token = None

    def socket_ticket(self, login: Login) -> Json:
        """Return a `URL` that is good for one WebSocket connection, and the `ClientConfig` to use with it."""
        body = {"AppID": login.app_id, "AppSecret": login.secret}
        return self._post(login, "/callback/ws/endpoint", body).data

    def login(self) -> Login:
        """Return the credentials of the app that the settings name."""
        settings = self._context.settings.feishu
        if not settings.app_id:
            raise refusals.not_set_up()
        secret = ServiceSecret(self._context.credentials, FEISHU_APP_SECRET, settings.base_url).get()
        if not secret:
            message = tr(
                "No App Secret is stored for {host}. Enter it on the settings page “Feishu inbox”, "
                "or run: kbtray feishu login",
                host=host_of(settings.base_url),
            )
            raise SetupError(message)
        return Login(settings.base_url, settings.app_id, secret)

    def _post(self, login: Login, address: str, body: Json) -> Reply:
        def try_once(attempt: int) -> Reply | None:
            reply = self._transport.send("POST", login.base_url, address, None, body)
            if reply.code in _BUSY_CODES or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                self._transport.back_off(attempt)
                return None
            if not reply.fields:
                raise refusals.not_feishu(login.base_url, "feishu.base_url")
            if reply.code:
                # The reply's own words are left out, because they could quote the secret.
                raise SetupError(str(refusals.refusal(reply.code, reply.status, "")), reply.code)
            return reply

        return self._transport.retry(try_once)


def renewal_time(now: float, seconds: float) -> float:
    """Return when to renew a token that has just been issued for so many seconds."""
    return now + max(seconds - _TOKEN_MARGIN, seconds / 2)

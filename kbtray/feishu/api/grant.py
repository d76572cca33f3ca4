"""This module keeps the tokens with which kbtray acts as the user, and renews them.

A refresh token works once, and each reply brings the next. It is therefore taken out of the keychain before it is
sent, and put back only if Feishu certainly has not used it. A process that dies in between loses the grant, and the
user is asked for a new scan.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import msgspec
from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.addresses import service_of
from kbtray.core.errors import ErrorCode, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.access import Access, Login, Token, renewal_time
from kbtray.feishu.api.addresses import address_at
from kbtray.feishu.api.shapes import Json, whole_number
from kbtray.feishu.api.throttle import Clock
from kbtray.feishu.api.transport import NoReplyError, Reply, Transport
from kbtray.jobs.state import StateKey
from kbtray.settings.credentials import FEISHU_USER_TOKENS
from kbtray.settings.long_secret import LongSecret
from kbtray.storage.locks import Lock

TOKEN_PATH = "/open-apis/authen/v2/oauth/token"
# This tells the other processes that the user has authorised anew, and that their token is out of date.
_GRANTED_AT = StateKey("feishu.granted_at", float, 0.0)
_ENDED_CODES = (20026, 20037, 20064, 20073)  # The refresh token is invalid, expired, revoked or used.
_PASSING_CODES = (20050, 20072, 99991400)
_REFRESHING_OFF, _OUTSIDE_AVAILABILITY = 20074, 20010
_USUAL_SECONDS = 7200
_WAIT_SECONDS = 3600


class GrantError(WaitError):
    """The user must authorise kbtray again. The jobs wait for that, and leave their notes as they are."""

    code = ErrorCode.FEISHU_GRANT

    def __init__(self, cause: str = "") -> None:
        cause = cause or tr("Your authorisation to read Feishu documents has ended. Your notes are kept.")
        cure = tr("Scan again on the settings page “Feishu documents”, or run: kbtray feishu authorize")
        super().__init__(f"{cause} {cure}", _WAIT_SECONDS)


class _Pair(msgspec.Struct, frozen=True):
    """A _Pair is what the keychain holds of a grant. It is stored, so its fields must not be renamed."""

    app_id: str
    access_token: str
    renew_at: float
    refresh_token: str  # empty if Feishu gave none, or once it has been sent


class Grant:
    """A Grant gives the user's token to every thread and process of this computer, and renews it when it is needed."""

    def __init__(self, context: Context, access: Access, transport: Transport, clock: Clock) -> None:
        self._context = context
        self._access = access
        self._transport = transport
        self._clock = clock
        self._lock = Lock(context.folders.data / "feishu-grant.lock")
        self._held: dict[
            object, Token
        ] = {}  # the token in use, under the app and the grant that it belongs to
        self._rejected = ""
        self._unstored: tuple[LongSecret, _Pair, float] | None = (
            None  # what a locked keychain has not taken yet
        )

    def token(self) -> Token:
        """Return the user's token, or raise GrantError if only a new scan can bring one."""
        settings = self._context.settings.feishu
        source = settings.base_url, settings.app_id, self._context.state.get(_GRANTED_AT)
        if (held := self._held.get(source)) and self._is_good(held.text, held.renew_at):
            return held
        with self._locked(settings.base_url) as secret:
            pair = _decode(secret.get())
            if not pair or pair.app_id != settings.app_id:
                raise GrantError
            if not self._is_good(pair.access_token, pair.renew_at):
                pair = self._refresh(secret, pair)
        token = Token(settings.base_url, pair.app_id, pair.access_token, pair.renew_at, is_users=True)
        self._held = {source: token}
        return token

    def drop(self, token: Token) -> None:
        """Have a token that Feishu has rejected renewed, unless another thread or process has done that already."""
        self._rejected = token.text

    def store(self, login: Login, answer: Json) -> None:
        """Keep the tokens of a new authorisation, in place of any earlier ones."""
        with self._locked(login.base_url) as secret:
            secret.set(_encode(self._pair_of(login, answer)))
            self._context.state.set(_GRANTED_AT, self._clock.now())
        self._held = {}

    def forget(self) -> None:
        """Remove the tokens from the keychain."""
        with self._locked(self._context.settings.feishu.base_url) as secret:
            secret.delete()
            self._context.state.reset(_GRANTED_AT)
        self._held = {}

    @contextmanager
    def _locked(self, base_url: str) -> Iterator[LongSecret]:
        """Take the lock, and provide the entry of this service. No other address is ever sent its tokens."""
        with self._lock:
            self._store_unstored()
            yield LongSecret(self._context.credentials, f"{FEISHU_USER_TOKENS}@{service_of(base_url)}")

    def _is_good(self, text: str, renew_at: float) -> bool:
        return text != self._rejected and self._clock.now() < renew_at

    def _refresh(self, secret: LongSecret, old: _Pair) -> _Pair:
        """Exchange the refresh token for a new pair, and store that. The lock must be held."""
        if not old.refresh_token:
            raise GrantError
        login = self._access.login()
        # This costs nothing, and shows that Feishu can be reached before the refresh token is put at risk.
        self._access.new_token(login)
        reply = self._transport.retry(lambda attempt: self._try_refresh(login, secret, old, attempt))
        self._keep(secret, new := self._pair_of(login, reply.fields))
        return new

    def _try_refresh(self, login: Login, secret: LongSecret, old: _Pair, attempt: int) -> Reply | None:
        form = {"grant_type": "refresh_token", "refresh_token": old.refresh_token, **login.form}
        secret.set(_encode(replace(old, refresh_token="", renew_at=0)))
        try:
            reply = self._transport.send_form(address_at(login.base_url, TOKEN_PATH), form)
        except NoReplyError as lost:
            if lost.was_sent:
                raise GrantError from None
            self._keep(secret, old)
            raise
        if has_tokens(reply.fields):
            return reply
        if reply.code in _ENDED_CODES or _may_be_carried_out(reply):
            raise GrantError
        self._keep(secret, old)
        is_busy = reply.status == HTTPStatus.TOO_MANY_REQUESTS or reply.code in _PASSING_CODES
        if not (is_busy or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR):
            raise GrantError(_why_refused(reply.code or reply.status))
        self._transport.back_off(attempt)
        return None

    def _keep(self, secret: LongSecret, pair: _Pair) -> None:
        """Store a pair that exists nowhere else. If the keychain refuses, it is offered again at the next call."""
        self._unstored = secret, pair, self._context.state.get(_GRANTED_AT)
        self._store_unstored()

    def _store_unstored(self) -> None:
        if self._unstored:
            secret, pair, granted_at = self._unstored
            if granted_at == self._context.state.get(_GRANTED_AT):
                secret.set(_encode(pair))
            self._unstored = None

    def _pair_of(self, login: Login, answer: Json) -> _Pair:
        renew_at = renewal_time(self._clock.now(), whole_number(answer.get("expires_in")) or _USUAL_SECONDS)
        return _Pair(login.app_id, answer["access_token"], renew_at, str(answer.get("refresh_token") or ""))


def has_tokens(answer: Json) -> bool:
    return isinstance(answer.get("access_token"), str) and bool(answer["access_token"])


def _may_be_carried_out(reply: Reply) -> bool:
    """Say whether this is a garbled reply or a gateway's error, behind which Feishu may have used the token."""
    is_turned_away = HTTPStatus.MULTIPLE_CHOICES <= reply.status < HTTPStatus.INTERNAL_SERVER_ERROR
    return not (reply.code or is_turned_away or reply.status == HTTPStatus.SERVICE_UNAVAILABLE)


def _why_refused(number: int) -> str:
    """Explain a refusal to refresh. Feishu's own words are left out, because they could quote the token."""
    if number == _REFRESHING_OFF:
        return tr("The Feishu app may not refresh a user's token. Allow that in its security settings.")
    if number == _OUTSIDE_AVAILABILITY:
        return tr("The Feishu app is no longer available to you. Add yourself to its availability.")
    return tr("Feishu did not renew your authorisation (code {number}).", number=number)


def _encode(pair: _Pair) -> str:
    return msgspec.json.encode(pair).decode()


def _decode(text: str | None) -> _Pair | None:
    try:
        return msgspec.json.decode(text or "", type=_Pair)
    except msgspec.DecodeError:
        return None

"""This module shows a code and waits until the user has scanned it. Making the app and authorising both work so."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from kbtray.context import Context
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api import refusals
from kbtray.feishu.api.client import Client, client_of
from kbtray.feishu.api.shapes import Json, whole_number
from kbtray.feishu.api.transport import NoReplyError, Reply
from kbtray.text.folding import one_line

ShowLink = Callable[[str], object]
_MOST_CODES = 3  # After so many have expired, nobody is there to scan another.
_USUAL_INTERVAL = _SLOWER = 5  # seconds
_PENDING, _SLOW_DOWN, _DENIED = "authorization_pending", "slow_down", "access_denied"
_EXPIRED = ("expired_token", "invalid_grant")


class CancelledError(KbtrayError):
    """The user has stopped waiting for the scan."""


@dataclass(frozen=True)
class ScanResult:
    """A ScanResult tells the user how a scan has ended."""

    summary: str
    advice: list[str]
    problems: list[str]  # Each names its cure.


class DeviceFlow(ABC):
    """A DeviceFlow asks Feishu for a code, and polls until the user has agreed on their phone or in a browser."""

    usual_seconds: int  # how long a code lasts, if Feishu does not say
    preparation = ""  # what the user may have to do before they scan

    def __init__(self, context: Context, accounts_url: str) -> None:
        self.accounts_url = accounts_url
        self._context = context
        self.is_watched = True  # A code that expires is replaced only while somebody can see it.
        self._is_cancelled = False

    @property
    def _client(self) -> Client:
        """Return the client. A window makes the flow, and must not wait for the client's database to open."""
        return client_of(self._context)

    @abstractmethod
    def run(self, show: ShowLink) -> ScanResult:
        """Call `wait`, and keep what the scan brings. This blocks for as long as the user takes."""

    @abstractmethod
    def begin(self) -> Reply:
        """Ask Feishu for a new device code, and for the link that the user is to scan."""

    @abstractmethod
    def poll(self, device_code: str) -> Reply:
        """Ask what has become of a code."""

    @abstractmethod
    def is_granted(self, answer: Json) -> bool: ...

    def link_for(self, url: str) -> str:
        """Return the link to show for the one that Feishu gave."""
        return url

    def describe(self, answer: Json) -> str:
        """Return Feishu's own words about an error."""
        return one_line(str(answer.get("error_description") or answer.get("msg") or answer.get("error")))

    def cancel(self) -> None:
        """Make `wait` raise CancelledError before its next poll. Any thread may call this."""
        self._is_cancelled = True

    def wait(self, show: ShowLink) -> Json:
        """Give `show` the link to scan, and a new one whenever that expires. Return Feishu's answer to the scan."""
        for _ in range(_MOST_CODES):
            code = self._new_code()
            show(self.link_for(code["verification_uri_complete"]))
            if answer := self._await_scan(code):
                return answer
            if not self.is_watched:
                break
        raise KbtrayError(tr("The code expired before it was scanned. Start again for a new one."))

    def send(self, url: str, form: Mapping[str, str], basic: tuple[str, str] | None = None) -> Reply:
        return self._client.transport.send_form(url, form, basic)

    def _new_code(self) -> Json:
        transport = self._client.transport

        def try_once(attempt: int) -> Reply | None:
            if _is_fault(reply := self.begin()):
                transport.back_off(attempt)
                return None
            return reply

        code = transport.retry(try_once).fields
        if code.get("error") or code.get("code"):
            raise self._refused(code)
        if not (code.get("device_code") and is_web_address(str(code.get("verification_uri_complete")))):
            raise refusals.not_feishu(self.accounts_url, "feishu.accounts_url")
        return code

    def _await_scan(self, code: Json) -> Json | None:
        """Return the answer to the scan, or None once the code has expired."""
        clock, interval = self._client.clock, whole_number(code.get("interval")) or _USUAL_INTERVAL
        seconds = whole_number(code.get("expires_in") or code.get("expire_in")) or self.usual_seconds
        deadline = clock.now() + seconds
        while clock.now() < deadline:
            clock.sleep(interval)
            if self._is_cancelled:
                raise CancelledError
            answer = self._ask(str(code["device_code"]))
            if self.is_granted(answer):
                return answer
            error = answer.get("error")
            if error in _EXPIRED:
                break
            if error == _DENIED:
                raise KbtrayError(tr("The request was declined in Feishu, so nothing has changed."))
            if error == _SLOW_DOWN:
                interval += _SLOWER
            elif error != _PENDING and (error or answer.get("code")):
                raise self._refused(answer)
        return None

    def _ask(self, device_code: str) -> Json:
        """Poll once. A fault of the network or the server counts as no news, since the user may be half way through."""
        with suppress(NoReplyError):
            if not _is_fault(reply := self.poll(device_code)):
                return reply.fields
        return {}

    def _refused(self, answer: Json) -> KbtrayError:
        return refusals.SetupError(tr("Feishu refused: {cause}", cause=self.describe(answer)[:300]))


def _is_fault(reply: Reply) -> bool:
    is_throttled = reply.status == HTTPStatus.TOO_MANY_REQUESTS and not reply.fields.get("error")
    return is_throttled or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR

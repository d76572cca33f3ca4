"""This module calls WeRead's gateway, pages through its lists, and explains its refusals.

The gateway is made for assistants, so a reply may hold instructions. None of its own messages is shown or followed.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import Any, TypeVar

import msgspec
import requests
import urllib3

from kbtray.capture.books.weread.replies import (
    Chapter,
    Chapters,
    Highlights,
    Notebooks,
    Thought,
    Thoughts,
    Verdict,
)
from kbtray.context import Context
from kbtray.core.errors import ErrorCode, KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE, check_size
from kbtray.net import http_client
from kbtray.settings.credentials import WEREAD_API_KEY
from kbtray.settings.service_secrets import ServiceSecret, is_loopback
from kbtray.settings.weread import KEY_PAGE

_Reply = TypeVar("_Reply")
_VERSION = "1.0.6"  # of the gateway's description that this follows
_TIMEOUT = (10, 60)  # seconds to connect and to read
_BOOKS_PER_PAGE = 100
_EXPIRED, _TOO_FREQUENT = -2012, -2014
_PAUSES = (1, 2, 4, 8)  # seconds between the tries of a throttled call
_LONGEST_PAUSE, _REST = 15, 300  # seconds


class KeyRefusedError(KbtrayError):
    """There is no key, or WeRead does not accept it. Only a new one helps."""

    code = ErrorCode.WEREAD_KEY

    def __init__(self, cause: str) -> None:
        cure = tr(
            "Get one at {page}, and enter it in Settings › WeRead or with: kbtray secret set {name}",
            page=KEY_PAGE,
            name=WEREAD_API_KEY,
        )
        super().__init__(f"{cause} {cure}")


class ThrottledError(WaitError):
    """WeRead wants fewer calls. `asked` is the pause that it named in seconds, or 0."""

    def __init__(self, asked: int) -> None:
        super().__init__(tr("WeRead is limiting requests. The sync carries on later."), asked or _REST)
        self.asked = asked


class Gateway:
    """A Gateway makes one sync's calls, one after another."""

    def __init__(self, context: Context, session: requests.Session) -> None:
        self.wants_upgrade = False
        self._url, self._session = context.settings.weread.base_url, session
        if not (key := ServiceSecret.in_use(context.credentials, context.settings, WEREAD_API_KEY).get()):
            raise KeyRefusedError(tr("WeRead needs a key."))
        if not (key.isascii() and key.isprintable()):
            raise KeyRefusedError(tr("WeRead's key has a character that no key has."))
        session.headers["Authorization"] = f"Bearer {key}"
        session.trust_env = not is_loopback(self._url)

    def notebooks(self) -> Iterator[Notebooks]:
        """Yield the pages of the books that have marks, the latest first. Each costs a call when it is asked for."""
        cursor: dict[str, int] = {}
        while True:
            yield (page := self._call("/user/notebooks", Notebooks, count=_BOOKS_PER_PAGE, **cursor))
            if not page.has_more:
                return
            if not page.books or cursor == (cursor := {"lastSort": page.books[-1].sort}):
                raise _unreadable()

    def highlights(self, book_id: str) -> Highlights:
        return self._call("/book/bookmarklist", Highlights, bookId=book_id)

    def chapters(self, book_id: str) -> list[Chapter]:
        return self._call("/book/chapterinfo", Chapters, bookId=book_id).chapters

    def thoughts(self, book_id: str) -> Iterator[Thought]:
        cursors = [0]
        while True:
            page = self._call("/review/list/mine", Thoughts, bookid=book_id, synckey=cursors[-1])
            yield from (each.review for each in page.reviews)
            if not page.has_more:
                return
            if page.synckey in cursors:
                raise _unreadable()
            cursors.append(page.synckey)

    def _call(self, name: str, shape: type[_Reply], **parameters: Any) -> _Reply:
        """Make a call, and wait out a short throttling. A longer one is left to the ledger."""
        body = {"api_name": name, "skill_version": _VERSION, **parameters}
        for pause in _PAUSES:
            try:
                return self._post(body, shape)
            except ThrottledError as error:
                if error.asked > _LONGEST_PAUSE:
                    raise
                time.sleep(error.asked or pause)
        return self._post(body, shape)

    def _post(self, body: dict[str, Any], shape: type[_Reply]) -> _Reply:
        try:
            with self._session.post(self._url, json=body, timeout=_TIMEOUT, stream=True) as response:
                data = response.raw.read(LARGEST_PAGE + 1, decode_content=True)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise http_client.explain(error, self._url) from None
        check_size(len(data), LARGEST_PAGE)
        verdict = Verdict()
        with suppress(ValueError, msgspec.MsgspecError):
            verdict = msgspec.json.decode(data, type=Verdict, strict=False)
        self.wants_upgrade |= bool(verdict.upgrade_info)
        _check(response, verdict)
        try:
            return msgspec.json.decode(data, type=shape, strict=False)
        except (ValueError, msgspec.MsgspecError):
            raise (_too_old() if verdict.upgrade_info else _unreadable()) from None


def _check(response: requests.Response, verdict: Verdict) -> None:
    status = response.status_code
    if verdict.errcode == _TOO_FREQUENT or status == HTTPStatus.TOO_MANY_REQUESTS:
        after = response.headers.get("Retry-After", "")
        raise ThrottledError(min(int(after), 3600) if after.isdecimal() else 0)
    if verdict.errcode == _EXPIRED or status == HTTPStatus.UNAUTHORIZED:
        raise KeyRefusedError(tr("WeRead's key has expired or is wrong."))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise PassingError(tr("{host} is busy or broken (HTTP {status}).", host=tr("WeRead"), status=status))
    if verdict.errcode or status != HTTPStatus.OK:
        code = verdict.errcode or f"HTTP {status}"
        refusal = KbtrayError(tr("WeRead refused the request ({code}).", code=code))
        raise _too_old() if verdict.upgrade_info else refusal


def _too_old() -> KbtrayError:
    return KbtrayError(tr("WeRead has changed its gateway. Update kbtray to go on syncing."))


def _unreadable() -> PassingError:
    return PassingError(tr("WeRead's answer could not be read."))

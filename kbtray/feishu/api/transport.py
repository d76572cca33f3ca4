"""This module sends HTTP requests to Feishu, and holds the one loop that tries them again."""

import io
import json
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import requests
import urllib3

from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.i18n import tr
from kbtray.feishu.api.addresses import address_at
from kbtray.feishu.api.refusals import TooLargeError, busy
from kbtray.feishu.api.shapes import Json, Query, part
from kbtray.feishu.api.throttle import Clock
from kbtray.net import http_client

TRIES = 5
FIRST_PAUSE = 0.2  # seconds
LARGEST_FILE = 100 * 2**20  # kbtray's limit on any file
_TIMEOUT = (10, 30)
_LARGEST_ERROR = 10_000  # bytes


@dataclass(frozen=True)
class Reply:
    """A Reply is Feishu's answer to one request, whether it reports success or failure."""

    status: int
    headers: Mapping[str, str]
    body: bytes
    fields: Json  # the body, if it is the JSON that Feishu answers with; otherwise empty

    @property
    def code(self) -> int:
        return code if isinstance(code := self.fields.get("code"), int) else 0

    @property
    def data(self) -> Json:
        return part(self.fields, "data")


class NoReplyError(Exception):
    """A request got no complete reply. `was_sent` says whether Feishu may have received it."""

    def __init__(self, error: Exception, url: str, body: io.BytesIO | None) -> None:
        self.explained = http_client.explain(error, url)
        # A body is read only once there is a connection, so that is certain. Without one, the error's type is a good
        # guess: urllib3 wraps each failure to connect in this way, and few others.
        is_wrapped = any(isinstance(cause, urllib3.exceptions.MaxRetryError) for cause in error.args)
        self.was_sent = body.tell() > 0 if body else not is_wrapped


class Transport:
    """A Transport sends HTTP requests to Feishu.

    It retries a lost request, but leaves its caller to judge a reply.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._session = http_client.service_session()

    def retry(self, try_once: Callable[[int], Reply | None], *, repeatable: bool = True) -> Reply:
        """Call `try_once` with the attempt's number until it returns a reply, at most TRIES times.

        It returns None to be called again, and raises to give up. If it raises NoReplyError, it is called again
        after a pause, unless Feishu may already have carried out a request that is not `repeatable`.
        """
        failure: KbtrayError = busy()
        for attempt in range(TRIES):
            try:
                if reply := try_once(attempt):
                    return reply
                failure = busy()
            except NoReplyError as lost:
                failure = lost.explained
                if not isinstance(failure, PassingError) or (lost.was_sent and not repeatable):
                    raise failure from None
                self.back_off(attempt)
        raise failure

    def send(
        self,
        method: str,
        base_url: str,
        address: str,
        query: Query | None,
        body: Json | None,
        *,
        token: str = "",
        is_file: bool = False,
    ) -> Reply:
        """Make one request and return its reply, or raise NoReplyError."""
        headers = {"Content-Type": "application/json; charset=utf-8"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        url, text = address_at(base_url, address), "" if body is None else json.dumps(body)
        response, content = _exchange(self._session, method, url, text, params=query, headers=headers)
        is_file = is_file and response.ok
        fields = _envelope(content) if not is_file or len(content) < _LARGEST_ERROR else {}
        # A downloaded JSON file may have a `code` of its own. Feishu's error codes have five digits or more.
        if is_file and ("Content-Disposition" in response.headers or fields.get("code", 0) < 10_000):
            fields = {}
        return Reply(response.status_code, response.headers, content, fields)

    def send_form(self, url: str, form: Mapping[str, str], basic: tuple[str, str] | None = None) -> Reply:
        """Post a form to one of the OAuth endpoints, whose replies need have no `code`, or raise NoReplyError.

        The connection is a new one. An old one may have died unnoticed, and nobody could then tell whether a token
        that works only once had arrived.
        """
        with http_client.service_session() as session:
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            response, content = _exchange(session, "POST", url, urlencode(form), headers=headers, auth=basic)
        return Reply(response.status_code, response.headers, content, _json_object(content))

    def back_off(self, attempt: int) -> None:
        """Sleep for longer after each failed attempt, but not after the last one."""
        if attempt + 1 < TRIES:
            self._clock.sleep(FIRST_PAUSE * 2**attempt * random.uniform(0.5, 1.5))


def _exchange(
    session: requests.Session, method: str, url: str, text: str, **request: Any
) -> tuple[requests.Response, bytes]:
    body, content = io.BytesIO(text.encode()) if text else None, bytearray()
    try:
        with session.request(method, url, data=body, timeout=_TIMEOUT, stream=True, **request) as response:
            for chunk in response.iter_content(1 << 16):
                content += chunk
                if max(len(content), response.raw.length_remaining or 0) > LARGEST_FILE:
                    raise TooLargeError(tr("This is larger than the limit of {size} MB.", size=100))
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise NoReplyError(error, url, body) from None
    return response, bytes(content)


def _envelope(content: bytes) -> Json:
    fields = _json_object(content)
    return fields if isinstance(fields.get("code"), int) else {}


def _json_object(content: bytes) -> Json:
    try:
        return part(json.loads(content))
    except (ValueError, RecursionError):
        return {}

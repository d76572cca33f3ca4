"""One HTTP exchange with Feishu. What to do about a failure is for the caller to say."""

import json
import random
from collections.abc import Mapping
from dataclasses import dataclass

import requests
import urllib3

from kbtray.core.i18n import tr
from kbtray.feishu.api.refusals import GoneError
from kbtray.feishu.api.shapes import Json, Query, part
from kbtray.feishu.api.throttle import Clock
from kbtray.net import http_client

TRIES = 5
FIRST_PAUSE = 0.2
LARGEST_FILE = 100 * 2**20  # Feishu's own limit
_TIMEOUT = (10, 30)
_LARGEST_ERROR = 10_000


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    fields: Json  # empty unless the body is Feishu's envelope

    @property
    def code(self) -> int:
        return int(self.fields.get("code", 0))

    @property
    def data(self) -> Json:
        return part(self.fields, "data")


class NoReplyError(Exception):
    def __init__(self, error: Exception, url: str) -> None:
        self.explained = http_client.explain(error, url)
        # urllib3 wraps only the failures to connect in this way.
        self.was_sent = not any(isinstance(cause, urllib3.exceptions.MaxRetryError) for cause in error.args)


class Transport:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._session = http_client.service_session()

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
        url = base_url.rstrip("/").removesuffix("/open-apis") + address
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
            raise NoReplyError(error, url) from None
        is_file = is_file and response.ok
        fields = _envelope(content) if not is_file or len(content) < _LARGEST_ERROR else {}
        # A JSON file that someone sent may have a `code` of its own.
        if is_file and ("Content-Disposition" in response.headers or fields.get("code", 0) < 10_000):
            fields = {}
        return Reply(response.status_code, response.headers, bytes(content), fields)

    def back_off(self, attempt: int) -> None:
        if attempt + 1 < TRIES:
            self._clock.sleep(FIRST_PAUSE * 2**attempt * random.uniform(0.5, 1.5))


def _envelope(content: bytearray) -> Json:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) and isinstance(fields.get("code"), int) else {}

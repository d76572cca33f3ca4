"""This module makes one request to the model's server: it sends it, reads the reply, and explains a refusal."""

import json
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from math import inf
from typing import Any

import requests
import urllib3

from kbtray.context import Context
from kbtray.core.addresses import host_of, is_private_host
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.llm import TooLongError, daily_cap
from kbtray.net import http_client
from kbtray.settings.credentials import LLM_API_KEY, NoKeychainError
from kbtray.settings.service_secrets import ServiceSecret, is_loopback
from kbtray.text.folding import one_line

_CONNECT_SECONDS = 10
_READ_SECONDS = 180  # A local model may have to load first.
_LONGEST_LINE = 1 << 20
_TRIES = 3
_LONGEST_PAUSE = 10
_TOO_LONG = re.compile(
    r"(?i)context.{0,20}(length|size|window)|too (long|large|many tokens)|input length"
    r"|(duration|file ?size).{0,80}(exceed|limit|maximum|longer)|maximum.{0,20}(duration|size)|时长|文件.{0,4}大"
)


class BadRequestError(KbtrayError):
    """The server did not accept the request as it was made."""


@dataclass(frozen=True)
class Service:
    """A Service is an endpoint with its model and key, and the names by which the user knows its settings."""

    url: str
    model: str
    key: str | None = field(repr=False)
    address_setting: str = "llm.base_url"
    key_name: str = LLM_API_KEY


def request(
    context: Context, base_url: str, body: Mapping[str, object], abandoned: threading.Event
) -> Iterator[str]:
    """Yield the pieces of a chat's reply until it ends or `abandoned` is set."""
    url = base_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    service = Service(url, str(body["model"]), api_key(context, LLM_API_KEY, base_url))
    with exchange(context, service, {"json": body}, abandoned, _READ_SECONDS) as response:
        yield from _pieces(response, abandoned)


@contextmanager
def exchange(
    context: Context, service: Service, content: Mapping[str, Any], abandoned: threading.Event, seconds: float
) -> Iterator[requests.Response]:
    """Post the content, count it towards the daily cap, and provide the answer. A short rate limit is waited out."""
    headers = {"Authorization": f"Bearer {service.key}"} if service.key else {}
    try:
        with http_client.service_session() as session:
            session.trust_env = not is_loopback(
                service.url
            )  # A proxy would carry private notes off this computer.
            for attempt in range(1, _TRIES + 1):
                daily_cap.count(context, +1)
                try:
                    response = session.post(
                        service.url,
                        headers=headers,
                        timeout=(_CONNECT_SECONDS, seconds),
                        stream=True,
                        **content,
                    )
                except requests.ConnectionError:
                    daily_cap.count(context, -1)
                    raise
                with response:
                    if response.status_code == HTTPStatus.OK:
                        yield response
                        return
                    daily_cap.count(context, -1)
                    error = _refusal(response, service)
                pause = error.seconds if isinstance(error, WaitError) else inf
                if pause > _LONGEST_PAUSE or attempt == _TRIES or abandoned.wait(pause):
                    raise error
    except (requests.RequestException, urllib3.exceptions.HTTPError) as fault:
        raise http_client.explain(fault, service.url) from None


def _pieces(response: requests.Response, abandoned: threading.Event) -> Iterator[str]:
    """Yield the text of a reply. `"" +` raises a TypeError for content that is not text, so that it is reported."""
    is_finished = False
    try:
        if "text/event-stream" not in response.headers.get("Content-Type", ""):  # It cannot stream.
            reply = json.loads(response.raw.read(_LONGEST_LINE, decode_content=True))
            yield "" + (reply["choices"][0]["message"]["content"] or "")
            return
        for line in _lines(response):
            data = line.removeprefix(b"data:").strip()
            if abandoned.is_set() or data == b"[DONE]":
                return
            if line.startswith(b"data:") and data:
                for choice in json.loads(data)["choices"][:1]:
                    is_finished = is_finished or bool(choice.get("finish_reason"))
                    if piece := (choice.get("delta") or {}).get("content"):
                        yield "" + piece
    except (ValueError, LookupError, TypeError, AttributeError):
        raise PassingError(tr("The language model's answer could not be read.")) from None
    if not is_finished:
        raise PassingError(tr("The language model did not finish its answer."))


def _lines(response: requests.Response) -> Iterator[bytes]:
    """Yield each line as soon as it has come.

    WORKAROUND: requests' own `iter_lines` waits for a full buffer unless the reply is chunked.
    """
    rest = b""
    while len(rest) < _LONGEST_LINE and (chunk := response.raw.read1(1 << 16, decode_content=True)):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
    yield rest


def _refusal(response: requests.Response, service: Service) -> KbtrayError:
    """Return the error that explains a refusal.

    The server's words are not passed on: they may quote the key or a note.
    """
    status, host = response.status_code, host_of(response.url)
    words = response.raw.read(4000, decode_content=True).decode(errors="replace")
    if status == HTTPStatus.PAYMENT_REQUIRED or "insufficient_quota" in words:
        return KbtrayError(tr("The account at {host} has no credit left.", host=host))
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        after = response.headers.get("Retry-After", "")
        seconds = min(int(after), 3600) if after.isdecimal() else 30
        return WaitError(tr("{host} is limiting requests. Try again later.", host=host), max(seconds, 1))
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return KbtrayError(
            tr(
                "{host} did not accept the API key. Store it again as {name}.",
                host=host,
                name=service.key_name,
            )
        )
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _TOO_LONG.search(words):
        return TooLongError(tr("This is too long for the language model."))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
        return PassingError(tr("{host} is busy or broken (HTTP {status}).", host=host, status=status))
    message = tr(
        "{host} refused the request (HTTP {status}). Check {setting}, and that it has the model {model}.",
        host=host,
        status=status,
        setting=service.address_setting,
        model=one_line(service.model),
    )
    is_bad = status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
    return BadRequestError(message) if is_bad else KbtrayError(message)


def api_key(context: Context, name: str, base_url: str) -> str | None:
    try:
        return ServiceSecret(context.credentials, name, base_url).get()
    except NoKeychainError:
        if is_private_host(host_of(base_url)):  # A server of one's own seldom asks for a key.
            return None
        raise

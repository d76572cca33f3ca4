"""The one client for language models behind an OpenAI-compatible endpoint."""

import base64
import ipaddress
import json
import queue
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from http import HTTPStatus
from typing import Any

import requests
import urllib3

from kbtray import net
from kbtray.addresses import host_of, is_private_host, is_web_address
from kbtray.context import Context
from kbtray.credentials import LLM_API_KEY, NoKeychainError
from kbtray.errors import KbtrayError, PassingError, WaitError
from kbtray.i18n import tr
from kbtray.locks import Lock
from kbtray.settings.llm import Llm
from kbtray.text.folding import one_line
from kbtray.vault.note import Note

Messages = Sequence[Mapping[str, Any]]

_CALLS = "llm.calls"
_TIMEOUT = (10, 180)  # a local model may have to load first
_LONGEST_SECONDS = 600
_LONGEST_REPLY = 100_000  # characters; a small model can repeat itself for ever
_LONGEST_LINE = 1 << 20
_TRIES = 3
_LONGEST_PAUSE = 10
_CANCEL_POLL_SECONDS = 0.05
_TOO_LONG = re.compile(
    r"context.{0,20}(length|size|window)|too (long|large|many tokens)|input length", re.IGNORECASE
)
_THOUGHTS = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


class CancelledError(KbtrayError):
    pass


class TooLongError(KbtrayError):
    """The input does not fit the model. A shorter one may."""


class DailyCapError(WaitError):
    code = "llm-cap"


def may_read(settings: Llm, note: Note) -> bool:
    """Whether any of this note, or of its attachments, may be sent to the model."""
    if not settings.base_url:
        return False
    if not is_remote(settings):
        return True
    return note.may_leave(send_private=settings.send_private, send_own_files=settings.send_own_files)


def is_remote(settings: Llm) -> bool:
    """Anything but this computer. Ollama passes its `-cloud` models on to its own servers."""
    models = (settings.model, settings.vision_model)
    return not _is_loopback(settings.base_url) or any(name.endswith(("-cloud", ":cloud")) for name in models)


def picture(data: bytes, content_type: str) -> dict[str, Any]:
    """One part of a message's `content`."""
    return {
        "type": "image_url",
        "image_url": {"url": f"data:{content_type};base64,{base64.b64encode(data).decode()}"},
    }


def complete(context: Context, messages: Messages, **options: Any) -> str:
    """The whole reply, without a reasoning model's thoughts. It takes the options of `stream`."""
    if not (reply := _THOUGHTS.sub("", "".join(stream(context, messages, **options))).strip()):
        raise PassingError(tr("The language model gave an empty answer."))
    return reply


def stream(
    context: Context,
    messages: Messages,
    *,
    model: str = "",
    cancel: threading.Event | None = None,
    **parameters: object,
) -> Iterator[str]:
    """The reply as it comes. It is untrusted text. Ask `may_read` about every note in `messages` first.

    `parameters`, such as `max_tokens`, go into the request. Setting `cancel` raises `CancelledError` at once.
    """
    settings = context.settings.llm
    if not (is_web_address(settings.base_url) and (model := model or settings.model)):
        raise KbtrayError(tr("No language model is set up. Set llm.base_url and llm.model."))
    body = {"model": model, "messages": list(messages), "stream": True, **parameters}
    pieces: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
    abandoned = threading.Event()

    def transfer() -> None:
        try:
            for piece in _request(context, settings.base_url, body, abandoned):
                pieces.put(piece)
            pieces.put(None)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            pieces.put(net.explain(error, settings.base_url))
        except Exception as error:
            pieces.put(error)

    # A read cannot be interrupted, so it is left to a thread that the caller can walk away from.
    threading.Thread(target=transfer, name="language model", daemon=True).start()
    deadline, length = time.monotonic() + _LONGEST_SECONDS, 0
    try:
        while not (cancel and cancel.is_set()):
            if time.monotonic() > deadline or length > _LONGEST_REPLY:
                raise KbtrayError(tr("The language model did not finish its answer."))
            try:
                piece = pieces.get(timeout=_CANCEL_POLL_SECONDS)
            except queue.Empty:
                continue
            if piece is None:
                return
            if isinstance(piece, Exception):
                raise piece
            length += len(piece)
            yield piece
        raise CancelledError(tr("The request to the language model was cancelled."))
    finally:
        abandoned.set()


def _request(
    context: Context, base_url: str, body: Mapping[str, object], abandoned: threading.Event
) -> Iterator[str]:
    url = base_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    key = _api_key(context, base_url)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with net.service_session() as session:
        session.trust_env = not _is_loopback(url)  # or a proxy would carry private notes off the computer
        for attempt in range(_TRIES):
            _count(context, +1)
            try:
                response = session.post(url, json=body, headers=headers, timeout=_TIMEOUT, stream=True)
            except requests.ConnectionError:
                _count(context, -1)
                raise
            with response:
                if response.status_code == HTTPStatus.OK:
                    yield from _pieces(response, abandoned)
                    return
                _count(context, -1)
                error = _refusal(response, str(body["model"]))
            is_brief = isinstance(error, WaitError) and error.seconds <= _LONGEST_PAUSE
            if not isinstance(error, WaitError) or not is_brief or attempt + 1 == _TRIES:
                raise error
            if abandoned.wait(error.seconds):
                return


def _pieces(response: requests.Response, abandoned: threading.Event) -> Iterator[str]:
    is_finished = False
    try:
        if "text/event-stream" not in response.headers.get("Content-Type", ""):  # a server that cannot stream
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
    # requests' own iter_lines waits for a full buffer unless the reply is chunked.
    rest = b""
    while len(rest) < _LONGEST_LINE and (chunk := response.raw.read1(1 << 16, decode_content=True)):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
    yield rest


def _refusal(response: requests.Response, model: str) -> KbtrayError:
    """The server's words are never passed on: they may quote the key or the note."""
    status, host = response.status_code, host_of(response.url)
    words = response.raw.read(4000, decode_content=True).decode(errors="replace")
    if status == HTTPStatus.PAYMENT_REQUIRED or "insufficient_quota" in words:
        return KbtrayError(tr("The account at {host} has no credit left.", host=host))
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        after = response.headers.get("Retry-After", "")
        seconds = min(int(after), 3600) if after.isdecimal() else 30
        return WaitError(tr("{host} is limiting requests. Try again later.", host=host), max(seconds, 1))
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return KbtrayError(tr("{host} did not accept the API key. Store it again as llm.api_key.", host=host))
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _TOO_LONG.search(words):
        return TooLongError(tr("This is too long for the language model."))
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
        return PassingError(tr("{host} is busy or broken (HTTP {status}).", host=host, status=status))
    return KbtrayError(
        tr(
            "{host} refused the request (HTTP {status}). Check llm.base_url, and that it has the model {model}.",
            host=host,
            status=status,
            model=one_line(model),
        )
    )


def _api_key(context: Context, base_url: str) -> str | None:
    try:
        return context.credentials.get(LLM_API_KEY)
    except NoKeychainError:
        if is_private_host(host_of(base_url)):  # a server of one's own seldom asks for a key
            return None
        raise


def _count(context: Context, change: int) -> None:
    """Every process counts, so that a large import cannot run up a bill."""
    cap, today = context.settings.llm.daily_calls, date.today()
    with Lock(context.folders.data / "llm.lock"):
        day, calls = context.ledger.recall(_CALLS, ("", 0))
        calls = calls if day == today.isoformat() else 0
        if change > 0 and 0 < cap <= calls:
            midnight = datetime.combine(today + timedelta(days=1), datetime.min.time())
            message = tr(
                "Today's {count} requests to the language model are used. Wait for tomorrow, or raise llm.daily_calls.",
                count=cap,
            )
            raise DailyCapError(message, midnight.timestamp() - time.time() + 1)
        context.ledger.remember(_CALLS, (today.isoformat(), max(0, calls + change)))


def _is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host_of(url)).is_loopback
    return host_of(url) == "localhost"

"""This package is the one client for language models. It speaks to any OpenAI-compatible endpoint."""

import base64
import queue
import re
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from kbtray.context import Context
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.privacy import Destination, may_send
from kbtray.vault.note import Note

Messages = Sequence[Mapping[str, Any]]

_LONGEST_SECONDS = 600
_LONGEST_REPLY = 100_000  # characters; a small model can repeat itself for ever
_CANCEL_POLL_SECONDS = 0.05
# Local servers obey their chat template's tokens anywhere in a message, so a page could pose as the system.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜]|/?(?:s|think|\w+_of_turn)>|<?/?SYS>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)
_THOUGHTS = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)


class CancelledError(KbtrayError):
    """The caller cancelled the request."""


class TooLongError(KbtrayError):
    """The input does not fit the model. A shorter one may."""


def is_set_up(context: Context) -> bool:
    return bool(context.settings.llm.base_url and context.settings.llm.model)


def without_thoughts(reply: str) -> str:
    """Return the reply without the `<think>` block with which a reasoning model begins."""
    return _THOUGHTS.sub("", reply).lstrip()


def picture(data: bytes, content_type: str) -> dict[str, Any]:
    """Return a picture as one part of a message's `content`."""
    url = f"data:{content_type};base64,{base64.b64encode(data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def complete(context: Context, messages: Messages, **options: Any) -> str:
    """Return the whole reply, without a reasoning model's thoughts. This takes the options of `stream`."""
    if not (reply := without_thoughts("".join(stream(context, messages, **options))).strip()):
        raise PassingError(tr("The language model gave an empty answer."))
    return reply


def stream(
    context: Context,
    messages: Messages,
    *,
    quoting: Iterable[Note] = (),
    model: str = "",
    cancel: threading.Event | None = None,
) -> Iterator[str]:
    """Yield the model's reply as it comes. It is untrusted text.

    `quoting` lists the notes that `messages` draw on, so that their privacy is checked once more. Setting `cancel`
    raises `CancelledError` at once.
    """
    with import_lock:  # It loads requests, which a user with no model never needs here.
        from kbtray.llm.exchange import request  # noqa: PLC0415

    settings = context.settings.llm
    if not (is_web_address(settings.base_url) and (model := model or settings.model)):
        raise KbtrayError(tr("No language model is set up. Set llm.base_url and llm.model."))
    # The caller has asked already, but the address may have been changed since.
    if not all(may_send(context, note, Destination.MODEL) for note in quoting):
        raise KbtrayError(tr("Private notes and your own files are not sent to this model."))
    body = {"model": model, "messages": list(map(_without_control_tokens, messages)), "stream": True}
    pieces: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
    abandoned = threading.Event()

    def transfer() -> None:
        try:
            for piece in request(context, settings.base_url, body, abandoned):
                pieces.put(piece)
            pieces.put(None)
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


def _without_control_tokens(message: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the message with a space put into each control token, so that the server reads it as text."""
    if not isinstance(content := message["content"], str):  # It is a picture, with the user's own prompt.
        return message
    return {**message, "content": _CONTROL_TOKEN.sub(r"\g<0> ", content)}

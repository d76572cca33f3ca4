"""A child process uses this module to run its function and to talk to its parent. `child.py` is the other side."""

import functools
import inspect
import os
import threading
from queue import SimpleQueue
from typing import Any, NoReturn

import msgspec

from kbtray.core.errors import KbtrayError, own_fault
from kbtray.core.i18n import set_language
from kbtray.core.loading import load
from kbtray.processes.channel import (
    FAILURE,
    MESSAGE,
    QUESTION,
    RESULT,
    Channel,
    Failure,
    StoppedError,
    take_over_stdio,
)

_inbox: SimpleQueue[Any] = SimpleQueue()


def serve(function_name: str) -> NoReturn:
    """Call "module:function" with the parent's arguments, send back its result or failure, and exit.

    If the parent ends first, this process ends at once.
    """
    threading.Thread(target=_listen, args=[_channel()], name="parent", daemon=True).start()
    try:
        _call(function_name)
    except KbtrayError as error:
        _channel().send(FAILURE, Failure.of(error))
    os._exit(0)


def send(message: object) -> None:
    """Send a message, which the parent gets from `Child.receive`."""
    _channel().send(MESSAGE, message)


def receive(message_type: Any, seconds: float | None = None) -> Any:
    """Return the next message that the parent gave to `Child.send`, or raise `queue.Empty` after `seconds`."""
    return msgspec.convert(_inbox.get(timeout=seconds), message_type)


def consult(question: object) -> Any:
    """Return what the parent's `on_question` makes of this question."""
    _channel().send(QUESTION, question)
    return receive(Any)


def _call(function_name: str) -> None:
    """Call the function, with each argument made into its parameter's type. Any failure becomes a KbtrayError."""
    try:
        language, values = receive(Any)
        set_language(language)
        function = load(function_name)
        arguments = [
            msgspec.convert(value, parameter.annotation, dec_hook=lambda path_type, text: path_type(text))
            for value, parameter in zip(values, inspect.signature(function).parameters.values(), strict=True)
        ]
        _channel().send(RESULT, function(*arguments))
    except KbtrayError:
        raise
    except ImportError as error:
        raise KbtrayError(load("kbtray.core.installation:explain")(error)) from error
    except Exception as error:
        raise StoppedError(own_fault(error)) from error


def _listen(channel: Channel) -> None:
    for _, content in channel.frames():
        _inbox.put(content)
    os._exit(1)


@functools.cache
def _channel() -> Channel:
    return Channel(*take_over_stdio())

"""This module lets all of kbtray's processes share one model, since loading it takes a second and 200 MB."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from kbtray.index.semantic.client import ANSWER_SECONDS, ModelClient
from kbtray.index.semantic.records import ModelReply, ModelRequest
from kbtray.processes import ipc

WAKE, ASK = "wake_model", "ask_model"


class SharedModel:
    """A SharedModel asks the model of the running tray or daemon, or this process's own if neither runs."""

    def __init__(self, own: ModelClient, data_folder: Path, is_host: Callable[[], bool]) -> None:
        self.own = own
        self._folder = data_folder
        self._is_host = is_host

    def wake(self, expected: str = "") -> None:
        if self._is_host() or not ipc.notify(self._folder, ipc.ENGINE, WAKE):
            self.own.wake(expected)

    def ask(self, question: ModelRequest) -> ModelReply:
        if not self._is_host():
            with suppress(ipc.NotRunningError):
                sent = msgspec.to_builtins(question)
                reply = ipc.call(self._folder, ipc.ENGINE, ASK, timeout=ANSWER_SECONDS, question=sent)
                return msgspec.convert(reply, ModelReply)
        return self.own.ask(question)

    def answer(self, question: object) -> object:
        """Answer a question that `ask` has sent from another process."""
        return msgspec.to_builtins(self.own.ask(msgspec.convert(question, ModelRequest)))

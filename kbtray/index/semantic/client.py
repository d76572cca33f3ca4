"""The searcher's end of the model's process, which starts when it is needed and leaves when it is idle."""

import os
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeVar

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.paths import own_command
from kbtray.index.semantic.model import ModelInfo, read_card
from kbtray.index.semantic.records import ModelReply, ModelRequest

IDLE_SECONDS = 45.0
ANSWER_SECONDS = 120
_SIZE_BYTES = 4

T = TypeVar("T")


class ModelClient:
    def __init__(self, model_folder: Callable[[], Path], index_folder: Path) -> None:
        self._model_folder = model_folder
        self._index_folder = index_folder
        self._asking = threading.Lock()
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._running: ModelInfo | None = None
        self._used_at = 0.0
        self._answer_due = 0.0

    @property
    def card(self) -> ModelInfo | None:
        """None until a model is installed."""
        return read_card(self._model_folder())

    def wake(self) -> "subprocess.Popen[bytes]":
        """Does not wait for the model to load."""
        with self._starting:
            self._used_at = time.monotonic()
            if self._process is None or self._process.poll() is not None or self._running != self.card:
                if self._process:
                    self._process.kill()
                self._running = self.card
                self._process = subprocess.Popen(
                    own_command("serve-model", str(self._model_folder()), str(self._index_folder)),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # its products are too small to share out
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                threading.Thread(
                    target=self._end_when_idle, args=[self._process], name="model", daemon=True
                ).start()
            return self._process

    def ask(self, question: ModelRequest) -> ModelReply:
        with self._asking:
            try:
                answer = self._exchange(question) or self._exchange(question)
            finally:
                self._used_at, self._answer_due = time.monotonic(), 0
        if answer is None or answer.error:
            raise KbtrayError(answer.error if answer else tr("The search model stopped unexpectedly."))
        return answer

    def _exchange(self, question: ModelRequest) -> ModelReply | None:
        self._answer_due = time.monotonic() + ANSWER_SECONDS
        process = self.wake()
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError):  # if it has left, its last words may still be there to read
            send(process.stdin, question)
        with suppress(OSError, ValueError):
            if answer := receive(process.stdout, ModelReply):
                return answer
        process.kill()
        process.wait()
        return None

    def _end_when_idle(self, process: "subprocess.Popen[bytes]") -> None:
        while process is self._process and time.monotonic() < max(
            self._used_at + IDLE_SECONDS, self._answer_due
        ):
            time.sleep(IDLE_SECONDS / 20)
        with suppress(OSError), process:  # closes its pipes, and waits
            process.kill()


def send(pipe: IO[bytes], message: object) -> None:
    data = msgspec.msgpack.encode(message)
    pipe.write(len(data).to_bytes(_SIZE_BYTES) + data)
    pipe.flush()


def receive(pipe: IO[bytes], kind: type[T]) -> T | None:
    """None once the other side has gone."""
    try:
        return msgspec.msgpack.decode(pipe.read(int.from_bytes(pipe.read(_SIZE_BYTES))), type=kind)
    except msgspec.DecodeError:
        return None

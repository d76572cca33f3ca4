"""The searcher reaches the model through this module. `server.py` is the side that runs in the child."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.semantic.model import ModelInfo, read_info
from kbtray.index.semantic.records import ModelReply, ModelRequest
from kbtray.processes.channel import StoppedError
from kbtray.processes.child import Child

IDLE_SECONDS = 45.0
ANSWER_SECONDS = 120


class ModelClient:
    """A ModelClient starts the model's process when it is needed. That process leaves when it has been idle."""

    def __init__(self, model_folder: Callable[[], Path], index_folder: Path) -> None:
        self._model_folder = model_folder
        self._index_folder = index_folder
        self._asking = threading.Lock()
        self._starting = threading.Lock()
        self._child: Child | None = None
        self._running: ModelInfo | None = None

    @property
    def card(self) -> ModelInfo | None:
        """Return what is known of the installed model, or None if there is none."""
        return read_info(self._model_folder())

    def wake(self, message: ModelRequest | str = "") -> Child:
        """Start the process, or keep it from leaving, and send it a question or the text of one that is to come."""
        with self._starting:
            if not (self._child and self._child.is_running and self._running == self.card):
                if self._child:
                    self._child.stop()
                self._running = self.card
                arguments = (self._model_folder(), self._index_folder, IDLE_SECONDS)
                self._child = Child("serve-model", *arguments)
            self._child.send(message)
            return self._child

    def ask(self, question: ModelRequest) -> ModelReply:
        """Return the model's answer. If its process crashes or is just leaving, a new one is asked once more."""
        with self._asking:
            if answer := self._exchange(question) or self._exchange(question):
                return answer
        raise KbtrayError(tr("The search model stopped unexpectedly."))

    def _exchange(self, question: ModelRequest) -> ModelReply | None:
        child, answer = self.wake(question), None
        try:
            with suppress(StoppedError):
                answer = child.receive(ModelReply | None, ANSWER_SECONDS)
        finally:
            if answer is None:  # A late answer would otherwise be taken for that of the next question.
                child.stop()
        return answer

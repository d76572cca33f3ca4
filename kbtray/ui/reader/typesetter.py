"""This module has formulas typeset and code coloured by a child process, whose side is `typesetting.py`.

The libraries for both take much memory, which the child gives back by ending when it is idle. The child can also be
stopped if some TeX or code keeps a library busy.
"""

import threading
from contextlib import suppress
from typing import Any

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.processes.child import Child

EM = 20  # the size of a formula's text, in the units of its drawing
_START_SECONDS, _ANSWER_SECONDS = 60, 5

# A Colouring has the start and end of each coloured stretch of code, and the name of its colour.
Colouring = list[tuple[int, int, str]]


class TypesetRequest(msgspec.Struct):
    """A TypesetRequest asks for a formula, or with a `language` for the colours of some code."""

    text: str
    is_display: bool = False
    language: str = ""


class FormulaDrawing(msgspec.Struct):
    """A FormulaDrawing is a formula as SVG, drawn in `currentColor`. Its baseline is at the height 0."""

    svg: bytes


class _Typesetter:
    """The _Typesetter starts the child when it is needed. Its methods wait, so the GUI thread must not call them."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._lock = threading.Lock()

    def wake(self) -> None:
        """Start the child now, so that the first formula need not wait for it."""
        self.formula("x", is_display=False)

    def formula(self, tex: str, *, is_display: bool) -> FormulaDrawing | None:
        """Return the formula's drawing, or None if it cannot be set."""
        drawing: FormulaDrawing | None = self._ask(TypesetRequest(tex, is_display), FormulaDrawing)
        return drawing

    def colouring(self, code: str, language: str) -> Colouring:
        return self._ask(TypesetRequest(code, language=language), Colouring) or []

    def _ask(self, request: TypesetRequest, answer_type: Any) -> Any:
        with self._lock:
            # A child may end from idleness just as it is asked. It then returns True, and a new one is asked.
            for _ in range(2):
                answer = None
                with suppress(KbtrayError):
                    child = self._running_child()
                    child.send(request)
                    answer = child.receive(answer_type | bool, _ANSWER_SECONDS, memory=1_000_000_000)
                    if answer is not True:
                        return answer or None
                if self._child:
                    self._child.stop()
                if answer is None:
                    break
            return None

    def _running_child(self) -> Child:
        if not (self._child and self._child.is_running):
            self._child = Child("typeset")
            self._child.receive(None, _START_SECONDS)
        return self._child


typesetter = _Typesetter()

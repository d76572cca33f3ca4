"""Rendering a template. It can arrange what it is given, and reach nothing else."""

import inspect
import re
import time
import traceback
from collections.abc import Mapping
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.recall.digests.templates import Template

_LONGEST_OUTPUT = 2_000_000
_LONGEST_SECONDS = 10  # of computing; waiting for a model does not count
_LONGEST_RANGE = 1_000


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(["*", "**"])

    def __init__(self) -> None:
        super().__init__(trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
        self.globals = {"range": _range, "namespace": self.globals["namespace"]}
        self._deadline = time.thread_time() + _LONGEST_SECONDS

    def timed(self, source: str) -> jinja2.Template:
        """The time is checked at each call, so every loop is given an idle one."""
        tree = self.parse(source)
        for loop in list(tree.find_all(nodes.For)):
            idle = nodes.Call(nodes.Getattr(nodes.Const(""), "strip", "load"), [], [], None, None)
            loop.body.insert(0, nodes.ExprStmt(idle).set_lineno(loop.lineno).set_environment(self))
        return self.from_string(tree)

    def call(self, context: Any, function: Any, /, *arguments: Any, **options: Any) -> Any:
        started = time.thread_time()
        if started > self._deadline:
            raise SecurityError(tr("it takes too long"))
        result = super().call(context, function, *arguments, **options)
        if inspect.ismethod(function) and function.__module__.startswith(__package__):  # kbtray's own work
            self._deadline += time.thread_time() - started
        return result

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        sizes = [abs(side) if isinstance(side, int | float) else len(side) for side in (left, right)]
        if operator == "**" or sizes[0] * sizes[1] > _LONGEST_OUTPUT:
            raise SecurityError(tr("it makes too much text"))
        return left * right


def render(template: Template, source: str, values: Mapping[str, object]) -> str:
    """`source` is the template's title or its body."""
    pieces, length = [], 0
    try:
        for piece in _Sandbox().timed(source).generate(values):
            pieces.append(piece)
            if (length := length + len(piece)) > _LONGEST_OUTPUT:
                raise SecurityError(tr("it makes too much text"))
    except (
        jinja2.TemplateError,
        ArithmeticError,
        AttributeError,
        LookupError,
        MemoryError,
        RecursionError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as error:
        lines = [
            frame.lineno or 1
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == "<template>"
        ]
        line = getattr(error, "lineno", None) or (lines[-1] if lines else 1)
        line += template.note.text.count("\n", 0, max(template.note.text.rfind(source), 0))
        cause = error.message if isinstance(error, jinja2.TemplateError) else error
        raise KbtrayError(
            tr("Please correct line {line} of {file}: {cause}", line=line, file=template.file, cause=cause)
        ) from None
    return re.sub(r"\n{3,}", "\n\n", "".join(pieces)).strip()


def _range(*bounds: int) -> range:
    if len(numbers := range(*bounds)) > _LONGEST_RANGE:
        raise SecurityError(tr("it takes too long"))
    return numbers

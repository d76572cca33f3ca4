"""This module fills a template in. The template can arrange what it is given, and can reach nothing else."""

import re
import traceback
from collections.abc import Mapping

import jinja2
import msgspec
from jinja2.sandbox import ImmutableSandboxedEnvironment

from kbtray.core.i18n import tr
from kbtray.text.folding import printable

_LONGEST_OUTPUT = 2_000_000
MISTAKES = (
    jinja2.TemplateError,
    ArithmeticError,
    AttributeError,
    LookupError,
    MemoryError,
    RecursionError,
    SyntaxError,
    TypeError,
    ValueError,
)


class Mistake(msgspec.Struct):
    """A Mistake says what is wrong with a template, and on which line."""

    line: int
    cause: str


def fill(source: str, values: Mapping[str, object]) -> str | Mistake:
    """Return the filled-in text, or the template's first mistake."""
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    pieces, length = [], 0
    try:
        for piece in environment.from_string(source).generate(values):
            pieces.append(piece)
            if (length := length + len(piece)) > _LONGEST_OUTPUT:
                raise ValueError(tr("it makes too much text"))
    except MISTAKES as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        line = getattr(error, "lineno", None) or (lines[-1] if lines else None) or 1
        return Mistake(line, str(getattr(error, "message", error)) or type(error).__name__)
    return re.sub(r"\n{3,}", "\n\n", printable("".join(pieces))).strip()

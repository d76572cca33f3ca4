"""This module renders a template. One that the user has written runs in a child, which caps its time and memory.

The notes stay in the parent. Each function among the values is sent as a number, by which the child calls it back.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.processes import child, parent
from kbtray.processes.channel import StoppedError
from kbtray.recall.digests.filling import MISTAKES, Mistake, fill
from kbtray.recall.digests.templates import Template

Task = tuple[str, Mapping[str, Any]]  # the template's title or body, and its values

_LONGEST_SECONDS = 20  # Waiting for the notes or for a model does not count.
_MOST_MEMORY = 300_000_000
_MOST_CALLS = 500
_FUNCTION = "<function>"


def render(template: Template, tasks: Sequence[Task]) -> list[str]:
    """Return the text of each task, or raise an error that names the line of the template to correct."""
    results = [fill(*task) for task in tasks] if template.is_kbtrays_own else _in_child(template, tasks)
    texts, whole = [], template.note.text
    for (source, _), result in zip(tasks, results, strict=True):
        if isinstance(result, Mistake):
            lines_above = whole.count("\n", 0, max(whole.rfind(source), 0))
            place = {"line": lines_above + result.line, "file": template.file}
            message = tr("Please correct line {line} of {file}: {cause}", **place, cause=result.cause)
            raise KbtrayError(message)
        texts.append(result)
    return texts


def _in_child(template: Template, tasks: Sequence[Task]) -> list[str | Mistake]:
    callbacks = _Callbacks()
    try:
        return child.ask(
            "fill-template",
            callbacks.numbered(tasks),
            answer_type=list[str | Mistake],
            seconds=_LONGEST_SECONDS,
            memory=_MOST_MEMORY,
            on_question=callbacks.call,
        )
    except StoppedError as error:
        raise KbtrayError(f"{template.file}: {error}") from None


class _Callbacks:
    """This keeps the functions that the child may call back."""

    def __init__(self) -> None:
        self._functions: list[Callable[..., object]] = []
        self._calls = 0

    def numbered(self, value: object) -> object:
        """Return the value with a number in place of each function."""
        if callable(value):
            self._functions.append(value)
            return {_FUNCTION: len(self._functions) - 1}
        return _with_each(value, self.numbered)

    def call(self, question: Any) -> tuple[str, object]:
        """Call a function for the child, and return what went wrong, if anything, and the result."""
        number, arguments, options = question
        self._calls += 1
        if self._calls > _MOST_CALLS:
            return tr("it takes too long"), None
        try:
            return "", self.numbered(self._functions[number](*arguments, **options))
        except MISTAKES as error:
            return str(error), None


def fill_in_this_process(tasks: Sequence[Task]) -> list[str | Mistake]:
    """Fill in each task. The "fill-template" child runs this."""
    return [fill(source, _with_callbacks(values)) for source, values in tasks]


def _with_callbacks(value: object) -> Any:
    if not (isinstance(value, dict) and _FUNCTION in value):
        return _with_each(value, _with_callbacks)

    def call_back(*arguments: object, **options: object) -> object:
        mistake, result = parent.consult([value[_FUNCTION], arguments, options])
        if mistake:
            raise ValueError(mistake)
        return _with_callbacks(result)

    return call_back


def _with_each(value: object, change: Callable[[Any], object]) -> object:
    if isinstance(value, dict):
        return {key: change(part) for key, part in value.items()}
    return list(map(change, value)) if isinstance(value, list | tuple) else value

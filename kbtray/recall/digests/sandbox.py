"""Rendering a template. One that the user has written runs in a child, which caps its time and memory.

The notes stay here: each function among the values goes over as a number, by which the child calls it back.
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

_LONGEST_SECONDS = 20  # of its own; waiting for the notes or a model does not count
_MOST_MEMORY = 300_000_000
_MOST_CALLS = 500
_FUNCTION = "<function>"


def render(template: Template, tasks: Sequence[Task]) -> list[str]:
    results = [fill(*task) for task in tasks] if template.is_kbtrays_own else _in_child(template, tasks)
    texts, whole = [], template.note.text
    for (source, _), result in zip(tasks, results, strict=True):
        if isinstance(result, Mistake):
            place = {
                "line": result.line + whole.count("\n", 0, max(whole.rfind(source), 0)),
                "file": template.file,
            }
            raise KbtrayError(
                tr("Please correct line {line} of {file}: {cause}", **place, cause=result.cause)
            )
        texts.append(result)
    return texts


def _in_child(template: Template, tasks: Sequence[Task]) -> list[str | Mistake]:
    lender = _Lender()
    try:
        return child.ask(
            "fill-template",
            lender.lent(tasks),
            answer_type=list[str | Mistake],
            seconds=_LONGEST_SECONDS,
            memory=_MOST_MEMORY,
            on_question=lender.call,
        )
    except StoppedError as error:
        raise KbtrayError(f"{template.file}: {error}") from None


class _Lender:
    def __init__(self) -> None:
        self._functions: list[Callable[..., object]] = []
        self._calls = 0

    def lent(self, value: object) -> object:
        if callable(value):
            self._functions.append(value)
            return {_FUNCTION: len(self._functions) - 1}
        return _with_each(value, self.lent)

    def call(self, question: Any) -> tuple[str, object]:
        """What went wrong, or the result."""
        number, arguments, options = question
        self._calls += 1
        if self._calls > _MOST_CALLS:
            return tr("it takes too long"), None
        try:
            return "", self.lent(self._functions[number](*arguments, **options))
        except MISTAKES as error:
            return str(error), None


def fill_in_this_process(tasks: Sequence[Task]) -> list[str | Mistake]:
    """The child's side."""
    return [fill(source, _borrowed(values)) for source, values in tasks]


def _borrowed(value: object) -> Any:
    if not (isinstance(value, dict) and _FUNCTION in value):
        return _with_each(value, _borrowed)

    def call_back(*arguments: object, **options: object) -> object:
        mistake, result = parent.consult([value[_FUNCTION], arguments, options])
        if mistake:
            raise ValueError(mistake)
        return _borrowed(result)

    return call_back


def _with_each(value: object, change: Callable[[Any], object]) -> object:
    if isinstance(value, dict):
        return {key: change(part) for key, part in value.items()}
    return list(map(change, value)) if isinstance(value, list | tuple) else value

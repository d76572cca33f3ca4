"""This module lets long work stop as soon as nobody wants its result, as when the next letter of a query is typed."""

from collections.abc import Callable
from contextvars import ContextVar

from kbtray.core.errors import KbtrayError

# Whoever runs work that can be superseded sets this on the work's thread.
is_still_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_still_wanted", default=lambda: True)


class SupersededError(KbtrayError):
    """Newer work has taken the place of this. Nobody is shown this error, since nobody waits for the result."""


def stop_if_superseded() -> None:
    """Raise a SupersededError if this thread's work is no longer wanted. Call it only in work that changes nothing."""
    if not is_still_wanted.get()():
        raise SupersededError("")

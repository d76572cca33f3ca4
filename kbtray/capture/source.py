"""This module defines what the engine needs of a source. A `features.SourceKind` declares each one."""

import time
from dataclasses import dataclass

from kbtray.context import Context
from kbtray.core.events import SourceChanged


@dataclass(frozen=True)
class SourceState:
    """A SourceState is what the tray menu and `kbtray status` say about a source."""

    detail: str = ""  # one line
    problem: str = ""


class Source:
    """A Source brings in captures by itself. The engine makes a new one each time that its switch goes on.

    Override only what is needed. No method may wait for the network: queue a job, or start a thread.
    If a method raises, the engine logs that and shows it as the source's problem.
    """

    def __init__(self, context: Context) -> None:
        self.context = context
        self._reported = SourceState()

    def start(self) -> None:
        """Begin. If this raises, the engine tries again a minute later."""

    def stop(self) -> None:
        """Stop the threads and connections of this source, since its switch is off or the engine is ending."""

    def tick(self) -> None:
        """Queue what has come due. The engine calls this after `start`, and then at least once a minute."""

    def check_now(self) -> None:
        """Look for news at once, since the user has asked."""

    def state(self) -> SourceState:
        """Return how the source is doing. Unless this is overridden, it is what was last reported."""
        return self._reported

    def report(self, state: SourceState) -> None:
        """Tell the tray how the source is doing, if that has changed."""
        if state != self._reported:
            self._reported = state
            self.context.events.publish(SourceChanged())


def is_due(last_time: float, interval: float) -> bool:
    """Say whether so many seconds have passed since a `time.time()`. A clock that was set back holds nothing up."""
    return not 0 <= time.time() - last_time < interval

"""What a feature adds to the app."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from kbtray.jobs.kinds import JobKind


@dataclass(frozen=True)
class SourceState:
    detail: str = ""  # one line for the tray menu and `kbtray status`
    problem: str = ""


class Source(Protocol):
    """No method blocks. A source publishes `SourceChanged` when its state changes."""

    name: str

    def start(self) -> None:
        """May follow `stop`."""

    def stop(self) -> None: ...

    def check_now(self) -> None: ...

    def state(self) -> SourceState: ...


@dataclass(frozen=True)
class Feature:
    """Made in every process, so making one must be quick and must start nothing."""

    job_kinds: Sequence[JobKind] = ()
    sources: Sequence[Source] = ()  # those that need no display
    # Called on the engine's thread once a minute, and soon after a note is written, to queue what has come
    # due. Each must be quick.
    schedules: Sequence[Callable[[], object]] = ()
    link_routes: Sequence[Callable[[Any], Any]] = ()  # see `Context.link_routes`
    # What other processes may ask the engine. Arguments and results are JSON.
    requests: Mapping[str, Callable[..., object]] = field(default_factory=dict)

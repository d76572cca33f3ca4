"""What a feature adds to the app."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from kbtray.jobs.kinds import JobKind
from kbtray.sources import Source


@dataclass(frozen=True)
class Part:
    """Made in every process, so making one must be quick and must start nothing."""

    job_kinds: Sequence[JobKind] = ()
    sources: Sequence[Source] = ()  # those that need no display
    # Called on the engine's thread once a minute, and soon after a note is written, to queue what has come
    # due. Each must be quick.
    schedules: Sequence[Callable[[], object]] = ()
    link_routes: Sequence[Callable[[Any], Any]] = ()  # see `Context.link_routes`
    # What other processes may ask the engine. Arguments and results are JSON.
    requests: Mapping[str, Callable[..., object]] = field(default_factory=dict)

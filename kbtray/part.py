"""What a feature adds to the app."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from kbtray.jobs.kinds import JobKind
from kbtray.sources import Source


@dataclass(frozen=True)
class Part:
    """Made in every process, so making one must be quick and must start nothing."""

    job_kinds: Sequence[JobKind] = ()
    sources: Sequence[Source] = ()  # those that need no display
    # Called about once a minute on the engine's thread, to queue whatever has come due. Each must be quick.
    schedules: Sequence[Callable[[], object]] = ()
    # What other processes may ask the engine. Arguments and results are JSON.
    requests: Mapping[str, Callable[..., object]] = field(default_factory=dict)

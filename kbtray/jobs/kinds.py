"""What a kind of job declares, and how one attempt at it is run."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.jobs.ledger import Job, Outcome
from kbtray.text.folding import printable

log = logging.getLogger(__name__)


class Lane(Enum):
    ENGINE = "engine"  # threads of the engine itself, for light work that shares its state
    FRESH = "fresh"  # a child, for what the user is waiting for
    BACKGROUND = "background"  # a low-priority child


@dataclass(frozen=True)
class JobKind:
    """`run` may be repeated after a crash, so it must be safe to do twice."""

    name: str
    lane: Lane
    run: Callable[[Job], object]
    on_failure: Callable[[Job, str], object] | None = None  # runs in the engine, even if the child died
    at_once: int = 1
    per_host: int = 1
    host_gap: float = 0  # seconds between two starts on one host
    time_limit: float | None = None  # past it, the child is stopped
    awaited: bool = True  # a command waits for the first try


def attempt(kind: JobKind, job: Job) -> Outcome:
    try:
        kind.run(job)
    except WaitError as error:
        return Outcome(printable(str(error)), error.code, wait=error.seconds)
    except KbtrayError as error:
        return Outcome(printable(str(error)), error.code, may_pass=isinstance(error, PassingError))
    except Exception as error:
        log.exception("A %s job failed", job.kind)
        return Outcome(
            tr("kbtray met a fault of its own ({fault}). See its log.", fault=type(error).__name__)
        )
    return Outcome()

"""Workers run the jobs that the dispatcher hands them, on threads or in a child process that leaves when idle."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Protocol

import msgspec

from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.events import AnyEvent, Event, Events, NoteChanged, SettingsChanged
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.jobs.kinds import Job, Lane, Outcome
from kbtray.processes import parent
from kbtray.processes.child import Child

log = logging.getLogger(__name__)

Attempt = Callable[[Job], Outcome]
Report = Callable[[Job, Outcome], None]
_Running = dict[tuple[str, str], tuple[Job, float]]  # each job and its deadline, by kind and key
_IDLE_SECONDS = {Lane.FRESH: 45, Lane.BACKGROUND: 10}
# A child keeps the memory that a huge page has needed. One that holds more than this many bytes does not stand by.
_LARGEST_STANDING_BY = 160_000_000


class _Ended(msgspec.Struct, tag=True):
    job: Job
    outcome: Outcome


class Worker(Protocol):
    """A Worker runs the jobs of one lane, and reports each job's outcome exactly once."""

    def submit(self, job: Job, time_limit: float | None) -> None: ...

    def tend(self) -> float | None:
        """Enforce the time limits, and return the seconds after which to do so again."""

    def stop(self) -> None: ...


class ThreadWorker:
    """A ThreadWorker runs each job on a new thread of this process, where no time limit can stop it."""

    def __init__(self, attempt: Attempt, report: Report) -> None:
        self._attempt = attempt
        self._report = report

    def submit(self, job: Job, time_limit: float | None) -> None:
        threading.Thread(
            target=lambda: self._report(job, self._attempt(job)), name=job.kind, daemon=True
        ).start()

    def tend(self) -> None:
        return None

    def stop(self) -> None:
        """Do nothing, since the threads end with the process."""


class ChildWorker:
    """A ChildWorker runs jobs in a child process, which it starts on demand and stops when idle or overdue."""

    def __init__(self, lane: Lane, events: Events, report: Report) -> None:
        self._lane = lane
        self._events = events
        self._report = report
        self._lock = threading.Lock()
        self._child: Child | None = None
        self._running: _Running = {}  # Each child gets a new one, which its listener keeps.
        self._idle_since = 0.0
        self._stands_by_until = 0.0

    def submit(self, job: Job, time_limit: float | None) -> None:
        with self._lock:
            try:
                child = self._child or self._start()
            except PassingError as error:
                self._report(job, Outcome(str(error), may_pass=True))
                return
            self._running[job.kind, job.key] = (job, time.monotonic() + (time_limit or inf))
        child.send(job)  # If the child has just died, its listener reports this job too.

    def stand_by(self, seconds: float) -> None:
        """Start the child now, and keep it for this long even if it has nothing to do."""
        with self._lock, suppress(PassingError):  # If it cannot start, the next job reports why.
            self._stands_by_until = time.monotonic() + seconds
            if not self._child:
                self._start()

    def tend(self) -> float | None:
        with self._lock:
            if not self._child:
                return None
            idle_end = self._idle_since + _IDLE_SECONDS[self._lane]
            is_kept_waiting = not self._running and idle_end <= time.monotonic() < self._stands_by_until
            if is_kept_waiting and self._child.memory() < _LARGEST_STANDING_BY:
                idle_end = self._stands_by_until
            deadline = min((end for _, end in self._running.values()), default=idle_end)
        if (left := deadline - time.monotonic()) > 0:
            return left
        self.stop()
        return None

    def stop(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            child.stop()

    def _start(self) -> Child:
        self._child, self._running = Child(self._lane.value, self._lane.value), {}
        threading.Thread(target=self._listen, args=[self._child, self._running], daemon=True).start()
        return self._child

    def _listen(self, child: Child, running: _Running) -> None:
        """Pass on what the child says until it ends, and then report the jobs that it left unfinished."""
        try:
            while True:
                message = child.receive(_Ended | AnyEvent)
                if isinstance(message, _Ended):
                    with self._lock:
                        del running[message.job.kind, message.job.key]
                        self._idle_since = time.monotonic()
                    self._report(message.job, message.outcome)
                else:
                    self._events.publish(message)
        except (KbtrayError, msgspec.ValidationError) as error:
            if self._child is child:
                log.warning("The %s worker ended: %s", self._lane.value, type(error).__name__)
        child.stop()
        with self._lock:
            was_stopped = self._child is not child
            if not was_stopped:
                self._child = None
        for job, deadline in running.values():
            if deadline <= time.monotonic():
                log.warning("A %s job passed its time limit", job.kind)
                self._report(job, Outcome(tr("This took too long to process, and was stopped.")))
            elif was_stopped:
                self._report(job, Outcome(wait=0))
            else:
                self._report(job, Outcome(tr("The worker stopped unexpectedly."), may_pass=True))


def serve(lane: Lane, attempt: Attempt, events: Events) -> None:
    """Run the jobs that a ChildWorker sends to this process, and send back their outcomes and events."""
    if lane is Lane.BACKGROUND:
        _lower_priority()
    # The engine indexes at once each note that it is told of. Bulk work must not keep it busy.
    kept_here = (SettingsChanged, NoteChanged) if lane is Lane.BACKGROUND else (SettingsChanged,)

    def pass_on(event: Event) -> None:
        if not isinstance(event, kept_here):
            parent.send(event)

    events.subscribe(Event, pass_on)
    worker = ThreadWorker(attempt, lambda job, outcome: parent.send(_Ended(job, outcome)))
    while True:
        worker.submit(parent.receive(Job), None)  # The parent keeps the time.


def _lower_priority() -> None:
    if sys.platform == "win32":
        with import_lock:
            import psutil  # noqa: PLC0415
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(15)

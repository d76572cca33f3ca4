"""Where jobs run: on threads, or in a child process that talks in JSON lines and leaves when idle."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Protocol

import msgspec

from kbtray.core.events import AnyEvent, Event, Events, NoteChanged, SettingsChanged
from kbtray.core.i18n import tr
from kbtray.core.paths import own_command
from kbtray.jobs.kinds import JobKind, Lane, attempt
from kbtray.jobs.ledger import Job, Outcome
from kbtray.processes.pipes import parent_pipes

Report = Callable[[Job, Outcome], None]
_IDLE_SECONDS = {Lane.FRESH: 45, Lane.BACKGROUND: 10}


class _Ended(msgspec.Struct, tag=True):
    job: Job
    outcome: Outcome


class Worker(Protocol):
    def submit(self, kind: JobKind, job: Job) -> None: ...

    def tend(self) -> float | None:
        """Enforce time limits. Returns the seconds after which to call it again."""

    def stop(self) -> None: ...


class ThreadWorker:
    def __init__(self, report: Report) -> None:
        self._report = report

    def submit(self, kind: JobKind, job: Job) -> None:
        threading.Thread(
            target=lambda: self._report(job, attempt(kind, job)), name=job.kind, daemon=True
        ).start()

    def tend(self) -> None:
        return None

    def stop(self) -> None:
        """The threads end with the process."""


class ChildWorker:
    def __init__(self, lane: Lane, events: Events, report: Report) -> None:
        self._lane = lane
        self._events = events
        self._report = report
        self._child: _Child | None = None

    def submit(self, kind: JobKind, job: Job) -> None:
        try:
            while not (self._child and self._child.send(kind, job)):
                self._child = _Child(self._lane, self._events, self._report)
        except OSError as error:  # such as no memory, or an upgrade that is under way
            message = tr("The worker could not start: {cause}.", cause=error.strerror)
            self._report(job, Outcome(message, may_pass=True))

    def tend(self) -> float | None:
        return self._child.tend(_IDLE_SECONDS[self._lane]) if self._child else None

    def stop(self) -> None:
        if self._child:
            self._child.stop()


class _Child:
    def __init__(self, lane: Lane, events: Events, report: Report) -> None:
        self._process = subprocess.Popen(
            own_command("worker", lane.value),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._lock = threading.Lock()
        self._running: dict[tuple[str, str], tuple[Job, float]] = {}  # with their deadlines
        self._idle_since = time.monotonic()
        self._is_open = True
        self._was_stopped = False
        threading.Thread(
            target=self._listen, args=[events, report], name=f"{lane.value} child", daemon=True
        ).start()

    def send(self, kind: JobKind, job: Job) -> bool:
        with self._lock:
            if not self._is_open:
                return False
            self._running[job.kind, job.key] = (job, time.monotonic() + (kind.time_limit or float("inf")))
        with suppress(OSError, ValueError):  # if it has just died, the listener reports this job too
            _write_line(self._process.stdin, job)
        return True

    def tend(self, idle_seconds: float) -> float | None:
        with self._lock:
            deadline = min(
                (end for _, end in self._running.values()), default=self._idle_since + idle_seconds
            )
            if not self._is_open:
                return None
        if (left := deadline - time.monotonic()) > 0:
            return left
        self.stop()
        return None

    def stop(self) -> None:
        with self._lock:
            self._is_open, self._was_stopped = False, True
        self._process.kill()

    def _listen(self, events: Events, report: Report) -> None:
        with suppress(OSError, ValueError), self._process:  # a dying child may leave half a line
            for line in self._process.stdout or ():
                message = msgspec.convert(json.loads(line), _Ended | AnyEvent)
                if isinstance(message, _Ended):
                    with self._lock:
                        del self._running[message.job.kind, message.job.key]
                        self._idle_since = time.monotonic()
                    report(message.job, message.outcome)
                else:
                    events.publish(message)
        with self._lock:
            self._is_open = False
        for job, deadline in self._running.values():
            if deadline <= time.monotonic():
                report(job, Outcome(tr("This took too long to process, and was stopped.")))
            elif self._was_stopped:
                report(job, Outcome(wait=0))
            else:
                report(job, Outcome(tr("The worker stopped unexpectedly."), may_pass=True))


def serve(lane: Lane, kinds: Mapping[str, JobKind], events: Events) -> None:
    """The child's side. It ends the moment that the engine does."""
    if lane is Lane.BACKGROUND:
        _lower_priority()
    jobs, pipe = parent_pipes()
    writing = threading.Lock()

    # The engine indexes at once each note that it is told of. Bulk work must not keep it busy.
    untold = (SettingsChanged, NoteChanged) if lane is Lane.BACKGROUND else (SettingsChanged,)

    def tell(message: object) -> None:
        if not isinstance(message, untold):
            with writing:
                _write_line(pipe, message)

    events.subscribe(Event, tell)
    worker = ThreadWorker(lambda job, outcome: tell(_Ended(job, outcome)))
    for line in jobs:
        job = msgspec.convert(json.loads(line), Job)
        worker.submit(kinds[job.kind], job)
    os._exit(0)


def _write_line(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe is not None
    # Unlike msgspec, json can carry a file name that is not UTF-8.
    pipe.write(json.dumps(msgspec.to_builtins(message)).encode() + b"\n")
    pipe.flush()


def _lower_priority() -> None:
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(15)

"""This module hands due jobs to workers, and records how they ended."""

import threading
import time
from collections import Counter, deque
from collections.abc import Mapping
from functools import partial

from kbtray.app import App
from kbtray.core.errors import StorageError
from kbtray.core.events import JobEnded
from kbtray.engine.scheduler import isolated
from kbtray.jobs.kinds import AnyKind, Job, Lane, Outcome
from kbtray.jobs.ledger import JobSelection
from kbtray.jobs.workers import ChildWorker, ThreadWorker, Worker
from kbtray.storage.database import DamagedError
from kbtray.vault.edits import mark_failed

_LONGEST_SLEEP = 30  # A wake-up may be lost, or the computer may have slept.
_STORAGE_RETRY = 3
_STAND_BY_SECONDS = 600  # This is time enough to read an article before saving it.


class Dispatcher:
    """A Dispatcher runs jobs of the given kinds, each in its lane. Only the holder of the engine lock has one."""

    def __init__(self, app: App, lanes: Mapping[AnyKind, Lane]) -> None:
        self._app = app
        self._ledger = app.ledger
        self._lanes = lanes
        self._fresh_worker = ChildWorker(Lane.FRESH, app.events, self._report)
        self._workers: dict[Lane, Worker] = {
            Lane.ENGINE: ThreadWorker(app.attempt, self._report),
            Lane.FRESH: self._fresh_worker,
            Lane.BACKGROUND: ChildWorker(Lane.BACKGROUND, app.events, self._report),
        }
        self.running: list[Job] = []
        self._ended: deque[tuple[Job, Outcome]] = deque()
        self._gap_ends: dict[tuple[str, str], float] = {}  # when each kind may next start on a host
        self._woken = threading.Event()
        self._has_requeued = False
        self.problem = ""

    def wake(self, *_: object) -> None:
        self._woken.set()

    def stand_by(self) -> None:
        """Have the fresh lane's child running for a while, so that its next job need not wait for it to start."""
        self._fresh_worker.stand_by(_STAND_BY_SECONDS)

    def step(self, only: JobSelection | None = None, *, most_seconds: float = _LONGEST_SLEEP) -> None:
        """Record the jobs that have ended, start those that are due, and sleep until there is more to do."""
        self._woken.clear()
        try:
            if not self._has_requeued:
                self._ledger.requeue_running()
                self._has_requeued = True
            self._settle()
            waits = [self._ledger.seconds_to_next()]
            self._start(only)
            self.problem = ""
        except DamagedError:  # The ledger has been replaced already.
            waits = [0]
        except StorageError as error:
            self.problem, waits = str(error), [_STORAGE_RETRY]
        waits += [worker.tend() for worker in self._workers.values()]
        waits += [until - time.monotonic() for until in self._gap_ends.values()]
        self._woken.wait(min([most_seconds, *(wait for wait in waits if wait is not None)]))

    def stop(self) -> None:
        for worker in self._workers.values():
            worker.stop()

    def _report(self, job: Job, outcome: Outcome) -> None:
        self._ended.append((job, outcome))
        self.wake()

    def _settle(self) -> None:
        while self._ended:
            job, outcome = self._ended[0]
            # The note says why before the ledger says that it is over, since a command is waiting to read it.
            if outcome.error and self._app.job_kinds[job.kind].marks_note_failed:
                isolated("Marking a note", partial(self._mark_note, job, outcome.error))
            self._ledger.settle(job, outcome)
            self._ended.popleft()
            self.running.remove(job)
            if outcome.error or outcome.wait is None:
                is_news = job.urgent and (not outcome.error or outcome.error != job.error)
                self._app.events.publish(JobEnded(job.kind, job.key, is_news, outcome.error, outcome.code))

    def _mark_note(self, job: Job, cause: str) -> None:
        vault = self._app.in_vault_of(job.key).vault
        if note := vault.find(job.key):
            mark_failed(vault, note.path, cause)

    def _start(self, only: JobSelection | None) -> None:
        now = time.monotonic()
        self._gap_ends = {place: until for place, until in self._gap_ends.items() if until > now}
        for kind, lane in self._lanes.items():
            hosts = Counter(job.host for job in self.running if job.kind == kind.name)
            while hosts.total() < kind.at_once:
                busy = [host for host, count in hosts.items() if host and count >= kind.per_host]
                busy += [host for name, host in self._gap_ends if name == kind.name]
                if not (job := self._ledger.claim(kind, busy, only)):
                    break
                if any((other.kind, other.key) == (job.kind, job.key) for other in self.running):
                    # It was cancelled and added again while it ran. It must follow that run, not race it.
                    self._ledger.add(job)
                    continue
                hosts[job.host] += 1
                if kind.host_gap and job.host:
                    self._gap_ends[kind.name, job.host] = now + kind.host_gap
                self.running.append(job)
                self._workers[lane].submit(job, kind.time_limit)

"""Hands due jobs to workers and writes down how they ended. Only the holder of the engine lock runs one."""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Collection, Mapping

from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.events import Events, JobEnded
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job, Ledger, Outcome
from kbtray.jobs.workers import ChildWorker, ThreadWorker, Worker
from kbtray.storage.database import DamagedError

log = logging.getLogger(__name__)

_LONGEST_SLEEP = 30  # in case a wake-up is lost, or the computer slept
_STORAGE_RETRY = 3


class Dispatcher:
    def __init__(
        self, ledger: Ledger, kinds: Mapping[str, JobKind], events: Events, *, children: bool
    ) -> None:
        self._ledger = ledger
        self._kinds = kinds
        self._events = events
        self._workers: dict[Lane, Worker] = {
            lane: ChildWorker(lane, events, self._report)
            if children and lane is not Lane.ENGINE
            else ThreadWorker(self._report)
            for lane in Lane
        }
        self._running: list[Job] = []
        self._ended: deque[tuple[Job, Outcome]] = deque()
        self._resting: dict[tuple[str, str], float] = {}  # when each kind may next start on a host
        self._woken = threading.Event()
        self._has_requeued = False
        self.problem = ""

    @property
    def is_idle(self) -> bool:
        return not self._running

    def wake(self, *_: object) -> None:
        self._woken.set()

    def step(self, keys: Collection[str] | None = None, *, most_seconds: float = _LONGEST_SLEEP) -> None:
        """Settle, start, and sleep until there is more to do. With `keys`, start only those."""
        self._woken.clear()
        try:
            if not self._has_requeued:
                self._ledger.requeue_running()
                self._has_requeued = True
            self._settle()
            waits = [self._ledger.seconds_to_next()]
            self._start(keys)
            self.problem = ""
        except DamagedError:  # and replaced already
            waits = [0]
        except StorageError as error:
            self.problem, waits = str(error), [_STORAGE_RETRY]
        waits += [worker.tend() for worker in self._workers.values()]
        waits += [until - time.monotonic() for until in self._resting.values()]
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
            if outcome.error and (on_failure := self._kinds[job.kind].on_failure):
                try:
                    on_failure(job, outcome.error)
                except KbtrayError:
                    pass  # such as a missing vault; the ledger still has the cause
                except Exception:  # or this outcome would stay first in line, and stop every job
                    log.exception("The failure of a %s job could not be written to its note", job.kind)
            self._ledger.settle(job, outcome)
            self._ended.popleft()
            self._running.remove(job)
            if outcome.error or outcome.wait is None:
                is_news = job.urgent and (not outcome.error or outcome.error != job.error)
                self._events.publish(JobEnded(job.kind, job.key, is_news, outcome.error, outcome.code))

    def _start(self, keys: Collection[str] | None) -> None:
        now = time.monotonic()
        self._resting = {place: until for place, until in self._resting.items() if until > now}
        for kind in self._kinds.values():
            hosts = Counter(job.host for job in self._running if job.kind == kind.name)
            while hosts.total() < kind.at_once:
                busy = [host for host, count in hosts.items() if host and count >= kind.per_host]
                busy += [host for name, host in self._resting if name == kind.name]
                if not (job := self._ledger.claim(kind.name, busy, keys)):
                    break
                if any((other.kind, other.key) == (job.kind, job.key) for other in self._running):
                    # Cancelled and added again in mid-run: it must follow that run, not race it.
                    self._ledger.add(job)
                    continue
                hosts[job.host] += 1
                if kind.host_gap and job.host:
                    self._resting[kind.name, job.host] = now + kind.host_gap
                self._running.append(job)
                self._workers[kind.lane].submit(kind, job)

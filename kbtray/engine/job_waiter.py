"""This module is how a command waits for its jobs. If no tray or daemon is the engine, the command becomes it."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress

from kbtray.app import App
from kbtray.core.errors import StorageError
from kbtray.core.events import Event, JobsChanged, NoteChanged
from kbtray.engine.dispatcher import Dispatcher
from kbtray.engine.lock import EngineLock
from kbtray.engine.orphans import requeue_orphans
from kbtray.jobs.kinds import AnyKind, Lane
from kbtray.jobs.ledger import JobSelection
from kbtray.processes import ipc
from kbtray.storage.database import DamagedError

_POLL_SECONDS = 0.02
_STEP_SECONDS = 0.1
# Without this limit, two imports would hand the engine to each other for ever.
_MOST_INTERRUPTIONS, _IN_SECONDS = 3, 60

Progress = Callable[[int], object]  # It is given the number of keys that still have a job to wait for.


class JobWaiter:
    """A JobWaiter lets a command wait until its jobs have run and its notes are searchable.

    Make it before writing any note.
    """

    uses_children = True  # Tests that run a command in their own process turn this off.

    def __init__(self, app: App) -> None:
        self._app = app
        self._changed: set[str] = set()
        self._has_woken = False
        self._interrupted_at: list[float] = []
        self._kinds = [kind for kind in app.job_kinds.values() if kind.is_awaited]
        app.events.subscribe(NoteChanged, self._note_change)
        app.events.subscribe(JobsChanged, self._jobs_change)

    def close(self) -> None:
        self._app.events.unsubscribe(self._note_change)
        self._app.events.unsubscribe(self._jobs_change)

    def finish(
        self,
        keys: Collection[str] = (),
        progress: Progress = lambda _: None,
        *,
        kinds: Collection[AnyKind] = (),
        patient: bool = True,
    ) -> None:
        """Wait until each job with one of these keys or kinds has had one try, and the notes are searchable.

        A job that the ledger holds back, such as one for a paused host, is left for later.
        Unless `patient`, this does not wait behind another process.
        """
        selection = JobSelection(keys, kinds)
        self._wait(selection, progress, patient=patient)
        if patient and requeue_orphans(self._app, keys):
            self._wait(selection, progress, patient=True)

    def _wait(self, selection: JobSelection, progress: Progress, *, patient: bool) -> None:
        lock = EngineLock(self._app.folders.data)
        self._has_woken = False
        try:
            while True:
                if lock.try_acquire():
                    is_done = self._work(lock, selection, progress)
                    lock.release()
                elif self._hand_over():
                    is_done = not (left := self._count_left(selection)) and self._flush()
                    progress(left)
                else:
                    is_done = False
                if is_done or not patient:
                    return
                time.sleep(_POLL_SECONDS)
        finally:
            lock.release()

    def _note_change(self, event: NoteChanged) -> None:
        self._changed.add(event.path)

    def _jobs_change(self, _: JobsChanged) -> None:
        self._has_woken = False

    def _count_left(self, selection: JobSelection) -> int:
        return self._app.ledger.count_runnable(selection, self._kinds, within=_STEP_SECONDS)

    def _work(self, lock: EngineLock, selection: JobSelection, progress: Progress) -> bool:
        """Be the engine until the jobs are done, and return True, or until another process wants the lock."""
        app = self._app
        # Threads start faster, but only a child process can be stopped at its time limit.
        lanes = {
            kind: Lane.FRESH if kind.time_limit and self.uses_children else Lane.ENGINE
            for kind in self._kinds
        }
        dispatcher = Dispatcher(app, lanes)
        app.events.subscribe(JobsChanged, dispatcher.wake)
        app.yielding.clear()
        try:
            while True:
                dispatcher.step(
                    JobSelection() if app.yielding.is_set() else selection, most_seconds=_STEP_SECONDS
                )
                if dispatcher.problem:
                    raise StorageError(dispatcher.problem)
                if any(app.job_kinds[job.kind].time_limit for job in dispatcher.running):
                    self._prepare_to_index()
                progress(left := self._count_left(selection))
                if not dispatcher.running and (not left or app.yielding.is_set()):
                    break
                if lock.is_wanted and not app.yielding.is_set():
                    self._give_way(dispatcher)
        finally:
            dispatcher.stop()
            app.events.unsubscribe(dispatcher.wake)
        while changed := self._take_changed():
            with suppress(DamagedError):  # The index is empty now, and the next search fills it.
                app.indexer.refresh(changed)
        return not left

    def _prepare_to_index(self) -> None:
        """Load what indexing a note needs. This process would otherwise sit idle while its child fetches."""
        _ = self._app.indexer, self._app.tokenizer.load()

    def _give_way(self, dispatcher: Dispatcher) -> None:
        """Start no more jobs, and cut bulk work short, so that a fresh capture does not wait for a slow site."""
        self._app.yielding.set()
        recent = [then for then in self._interrupted_at if time.monotonic() - then < _IN_SECONDS]
        if len(recent) < _MOST_INTERRUPTIONS and not any(job.urgent for job in dispatcher.running):
            self._interrupted_at = [*recent, time.monotonic()]
            dispatcher.stop()

    def _hand_over(self) -> bool:
        """Tell the tray or daemon what has changed. Return False if neither is the engine."""
        changed = self._take_changed()
        events: list[Event] = [NoteChanged(path) for path in changed]
        if not self._has_woken:
            self._has_woken = True  # This comes first, since another thread may add a job meanwhile.
            events.insert(0, JobsChanged())
        if all(ipc.publish(self._app.folders.data, ipc.ENGINE, event) for event in events):
            return True
        self._has_woken = False
        self._changed |= changed
        return False

    def _flush(self) -> bool:
        with suppress(ipc.NotRunningError):
            ipc.call(self._app.folders.data, ipc.ENGINE, "flush")
            return True
        return False

    def _take_changed(self) -> set[str]:
        changed, self._changed = self._changed, set()
        return changed

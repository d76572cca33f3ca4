"""How a command gets its jobs done: by the engine if there is one, and otherwise by becoming it for a while."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress

import msgspec

from kbtray.app import App
from kbtray.core.errors import StorageError
from kbtray.core.events import JobsChanged, NoteChanged
from kbtray.engine.lock import EngineLock
from kbtray.engine.orphans import requeue_orphans
from kbtray.jobs.dispatcher import Dispatcher
from kbtray.jobs.ledger import FAILED, Job
from kbtray.processes import ipc
from kbtray.storage.database import DamagedError

_POLL_SECONDS = 0.02
_STEP_SECONDS = 0.1

Progress = Callable[[Collection[Job]], object]


class JobWaiter:
    """Create it before writing notes, so that it knows which to index."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._changed: set[str] = set()
        self._has_woken = False
        app.events.subscribe(NoteChanged, self._note_change)

    def close(self) -> None:
        self._app.events.unsubscribe(self._note_change)

    def finish(
        self, keys: Collection[str], progress: Progress = lambda _: None, *, patient: bool = True
    ) -> None:
        """Wait until each job about these keys has had one try, and the notes are searchable.

        `progress` is given the jobs that are left. Unless `patient`, do not wait behind another process.
        """
        self._wait(keys, progress, patient=patient)
        if patient and requeue_orphans(self._app, keys):
            self._wait(keys, progress, patient=True)

    def _wait(self, keys: Collection[str], progress: Progress, *, patient: bool) -> None:
        lock = EngineLock(self._app.folders.data)
        self._has_woken = False
        try:
            while True:
                if lock.try_acquire():
                    is_done = self._work(lock, keys, progress)
                    lock.release()
                elif self._hand_over():
                    is_done = not (left := self._left(keys)) and self._flush()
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

    def _left(self, keys: Collection[str]) -> list[Job]:
        kinds, soon = self._app.job_kinds, time.time() + _STEP_SECONDS
        return [
            job
            for job in self._app.ledger.about(keys)
            if job.state != FAILED and not job.error and job.due <= soon and kinds[job.kind].awaited
        ]

    def _work(self, lock: EngineLock, keys: Collection[str], progress: Progress) -> bool:
        app = self._app
        kinds = {name: kind for name, kind in app.job_kinds.items() if kind.awaited}
        dispatcher = Dispatcher(app.ledger, kinds, app.events, children=False)
        app.events.subscribe(JobsChanged, dispatcher.wake)
        app.yielding.clear()
        while True:
            dispatcher.step(() if app.yielding.is_set() else keys, most_seconds=_STEP_SECONDS)
            if dispatcher.problem:
                raise StorageError(dispatcher.problem)
            progress(left := self._left(keys))
            if dispatcher.is_idle and (not left or app.yielding.is_set()):
                break
            if lock.is_wanted:
                app.yielding.set()
        app.events.unsubscribe(dispatcher.wake)
        while changed := self._take_changed():
            with suppress(DamagedError):  # it is empty now, and the next search fills it
                app.indexer.refresh(changed)
        return not left

    def _hand_over(self) -> bool:
        """False unless a tray or daemon is the engine."""
        changed = self._take_changed()
        events = [JobsChanged()] * (not self._has_woken) + [NoteChanged(path) for path in changed]
        if all(
            ipc.notify(self._app.folders.data, ipc.ENGINE, "hear", event=msgspec.to_builtins(e))
            for e in events
        ):
            self._has_woken = True
            return True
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

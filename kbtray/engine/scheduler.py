"""This module runs the sources and the schedules, in such a way that one's failure stops no other."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from kbtray.app import App
from kbtray.capture.source import Source, SourceState
from kbtray.core.errors import KbtrayError, StorageError, own_fault
from kbtray.core.events import SourceChanged
from kbtray.core.loading import load
from kbtray.features import SourceKind, all_features, all_sources
from kbtray.storage.atomic import sweep
from kbtray.vault.twins import fold_finished_twins

log = logging.getLogger(__name__)

_SOON_SECONDS = 3
_TICK_SECONDS = 60


def isolated(name: str, work: Callable[[], object]) -> str:
    """Do the work, and never raise. Return what to tell the user if it failed. A bug is logged under this name."""
    try:
        work()
    except KbtrayError as error:
        return str(error)
    except Exception as error:
        log.exception("%s failed", name)
        return own_fault(error)
    return ""


class Scheduler:
    """The Scheduler starts and stops each source as its switch says, and ticks once a minute.

    A tick calls each running source, each feature's schedules, and the engine's own chores.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._running: dict[str, Source] = {}
        self._problems: dict[str, str] = {}  # why each source's last start or tick failed
        self._has_swept = False
        self._next_tick = time.monotonic() + _SOON_SECONDS

    def step(self) -> None:
        """Follow the switches, and tick if it is time. The engine's thread calls this every few seconds."""
        is_time = time.monotonic() >= self._next_tick
        if is_time:
            self._next_tick = time.monotonic() + _TICK_SECONDS
        for kind in all_sources():
            if not (kind.runner and kind.is_on(self._app.settings)):
                self._stop(kind.name)
            # Only a source that was just switched on has no entry among the problems.
            elif is_time or kind.name not in self._problems:
                problem = isolated(f"The source {kind.name}", partial(self._start_and_tick, kind))
                if problem != self._problems.get(kind.name):
                    self._problems[kind.name] = problem
                    self._app.events.publish(SourceChanged())
        if is_time:
            self._run_schedules()

    def tick_soon(self, *_: object) -> None:
        self._next_tick = min(self._next_tick, time.monotonic() + _SOON_SECONDS)

    def check_now(self) -> None:
        for name, source in list(self._running.items()):
            isolated(f"Checking the source {name}", source.check_now)

    def states(self) -> dict[str, SourceState]:
        """Return the state of each source that is switched on. Any thread may call this."""
        states = {name: SourceState(problem=problem) for name, problem in list(self._problems.items())}

        def ask(name: str, source: Source) -> None:
            state = source.state()
            states[name] = SourceState(state.detail, state.problem or self._problems.get(name, ""))

        for name, source in list(self._running.items()):
            if problem := isolated(f"Reading the state of the source {name}", partial(ask, name, source)):
                states[name] = SourceState(problem=problem)
        return states

    def stop(self) -> None:
        for name in list(self._running):
            self._stop(name)

    def _start_and_tick(self, kind: SourceKind) -> None:
        if kind.name not in self._running:
            source: Source = load(kind.runner)(self._app)
            source.start()
            self._running[kind.name] = source
        # The vault's watcher reports a missing vault, and sees it come back sooner.
        with suppress(StorageError):
            self._running[kind.name].tick()

    def _stop(self, name: str) -> None:
        self._problems.pop(name, None)
        if source := self._running.pop(name, None):
            isolated(f"Stopping the source {name}", source.stop)

    def _run_schedules(self) -> None:
        """Run each in turn. Their expected failures, such as a missing vault, are reported elsewhere."""
        isolated("Sweeping the folders", self._sweep_once)
        isolated("Keeping the ledger's reserve", self._app.ledger.keep_reserve)
        isolated("Folding late twins", lambda: fold_finished_twins(self._app.vault))
        for feature in all_features():
            for name in feature.schedules:
                isolated(f"The schedule {name}", partial(self._run_schedule, name))

    def _run_schedule(self, name: str) -> None:
        load(name)(self._app)

    def _sweep_once(self) -> None:
        """Clear away what a crash has left in kbtray's own folders. Every scan does so for the notes' folders."""
        if not self._has_swept:
            self._has_swept, folders = True, self._app.folders
            for folder in {folders.config, folders.data, folders.cache, self._app.vault.layout.own_folder}:
                sweep(folder)

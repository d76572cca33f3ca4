"""The engine of a tray or daemon. It waits for the lock, and then keeps it."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.events import AnyEvent, Event, JobsChanged, NoteChanged, SettingsChanged
from kbtray.engine.lock import EngineLock
from kbtray.engine.vault_watcher import VaultWatcher
from kbtray.feature import SourceState
from kbtray.jobs.dispatcher import Dispatcher
from kbtray.processes import ipc
from kbtray.storage.atomic import sweep
from kbtray.vault.twins import fold_latecomers

log = logging.getLogger(__name__)

_LOCK_POLL_SECONDS = 0.25
_SETTINGS_POLL_SECONDS = 2
_SOON_SECONDS = 3
_SCHEDULE_SECONDS = 60
_STOP_SECONDS = 5


class Engine:
    def __init__(self, app: App, *, tells_tray: bool = False) -> None:
        self.is_engine = False
        self._app = app
        self._tells_tray = tells_tray
        self._dispatcher = Dispatcher(app.ledger, app.job_kinds, app.events, children=True)
        self._vault_watcher = VaultWatcher(app)
        self._running_sources: set[str] = set()
        self._has_swept = False
        self._next_schedule = time.monotonic() + _SOON_SECONDS
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="engine", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._dispatcher.wake()
        self._thread.join(_STOP_SECONDS)

    def _run(self) -> None:
        app, lock = self._app, EngineLock(self._app.folders.data)
        while not lock.try_acquire():
            if self._stopping.wait(_LOCK_POLL_SECONDS):
                lock.release()
                return
        self.is_engine = True
        app.events.subscribe(JobsChanged, self._dispatcher.wake)
        app.events.subscribe(SettingsChanged, self._on_settings_changed)
        app.events.subscribe(NoteChanged, self._schedule_soon)
        if self._tells_tray:
            app.events.subscribe(Event, self._tell_tray)
        self._vault_watcher.start()
        requests: dict[str, Callable[..., object]] = {
            "hear": self._hear,
            "flush": self._vault_watcher.flush,
            "states": self._states,
            "search": self._search,
            "check": self._check,
        }
        server = ipc.Server(app.folders.data, ipc.ENGINE, requests | app.requests | app.indexer.host_model())
        while not self._stopping.is_set():
            try:
                self._switch_sources()
                self._keep_schedules()
                self._dispatcher.step(most_seconds=_SETTINGS_POLL_SECONDS)
            except Exception:
                log.exception("The engine met a fault, and carries on")
                self._stopping.wait(_SETTINGS_POLL_SECONDS)
        server.close()
        self._switch_sources()
        self._vault_watcher.stop()
        self._dispatcher.stop()
        lock.release()

    def _switch_sources(self) -> None:
        switches = self._app.settings.sources
        for source in self._app.sources:
            is_on = getattr(switches, source.name) and not self._stopping.is_set()
            if is_on != (source.name in self._running_sources):
                self._running_sources ^= {source.name}
                source.start() if is_on else source.stop()

    def _keep_schedules(self) -> None:
        if time.monotonic() >= self._next_schedule:
            self._next_schedule = time.monotonic() + _SCHEDULE_SECONDS
            app = self._app
            chores = (self._sweep_once, app.ledger.keep_reserve, lambda: fold_latecomers(app.vault))
            for schedule in (*chores, *app.schedules):
                with suppress(KbtrayError):  # such as a missing vault, which is reported elsewhere
                    schedule()

    def _sweep_once(self) -> None:
        """The notes' folders are swept by every scan."""
        if not self._has_swept:
            self._has_swept, folders = True, self._app.folders
            for folder in {folders.config, folders.data, folders.cache, self._app.vault.layout.own_folder}:
                sweep(folder)

    def _schedule_soon(self, _: NoteChanged) -> None:
        self._next_schedule = min(self._next_schedule, time.monotonic() + _SOON_SECONDS)

    def _on_settings_changed(self, _: SettingsChanged) -> None:
        self._dispatcher.wake()
        self._vault_watcher.wake()

    def _tell_tray(self, event: Event) -> None:
        ipc.notify(self._app.folders.data, ipc.TRAY, "hear", event=msgspec.to_builtins(event))

    def _hear(self, event: object) -> None:
        """Something happened in another process."""
        self._app.events.publish(msgspec.convert(event, AnyEvent))

    def _search(self, query: str, limit: int, **options: str) -> object:
        self._vault_watcher.flush()
        return msgspec.to_builtins(self._app.indexer.searcher.search(query, limit, **options))

    def _check(self) -> None:
        for source in self._app.sources:
            if source.name in self._running_sources:
                source.check_now()

    def _states(self) -> object:
        states = {
            source.name: source.state()
            for source in self._app.sources
            if source.name in self._running_sources
        }
        states["vault"] = SourceState(problem=self._vault_watcher.problem or self._dispatcher.problem)
        return msgspec.to_builtins(states)

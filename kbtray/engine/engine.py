"""This module is the engine of a tray or daemon, which waits for the engine lock and then keeps it."""

import logging
import threading
from collections.abc import Callable
from functools import partial

import msgspec

from kbtray.app import App
from kbtray.capture.source import SourceState
from kbtray.core.events import Event, JobsChanged, NoteChanged, SettingsChanged
from kbtray.engine.dispatcher import Dispatcher
from kbtray.engine.lock import EngineLock
from kbtray.engine.scheduler import Scheduler
from kbtray.engine.vault_watcher import VaultWatcher
from kbtray.features import all_sources
from kbtray.processes import ipc

log = logging.getLogger(__name__)

_LOCK_POLL_SECONDS = 0.25
_SETTINGS_POLL_SECONDS = 2
_STOP_SECONDS = 5


class Engine:
    """An Engine runs the scheduler, the dispatcher and the vault's watcher, and answers other processes."""

    def __init__(self, app: App, *, tells_tray: bool = False) -> None:
        self.is_engine = False
        self._app = app
        self._tells_tray = tells_tray
        self._dispatcher = Dispatcher(app, {kind: kind.lane for kind in app.job_kinds.values()})
        self._vault_watcher = VaultWatcher(app)
        self._scheduler = Scheduler(app)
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
        app.events.subscribe(NoteChanged, self._scheduler.tick_soon)
        if self._tells_tray:
            app.events.subscribe(Event, partial(ipc.publish, app.folders.data, ipc.TRAY))
        self._vault_watcher.start()
        requests: dict[str, Callable[..., object]] = {
            **ipc.hearing(app.events.publish),
            "flush": self._vault_watcher.flush,
            "states": self._states,
            "search": self._search,
            "stand-by": self._stand_by,
            "check": self._scheduler.check_now,
        }
        server = ipc.Server(app.folders.data, ipc.ENGINE, requests | app.indexer.host_model())
        while not self._stopping.is_set():
            try:
                self._scheduler.step()
                self._dispatcher.step(most_seconds=_SETTINGS_POLL_SECONDS)
            except Exception:
                log.exception("The engine met a fault, and carries on")
                self._stopping.wait(_SETTINGS_POLL_SECONDS)
        server.close()
        self._scheduler.stop()
        self._vault_watcher.stop()
        self._dispatcher.stop()
        lock.release()

    def _on_settings_changed(self, _: SettingsChanged) -> None:
        self._dispatcher.wake()
        self._vault_watcher.wake()

    def _stand_by(self, source: str) -> None:
        """Get ready for a page that the user may soon save through this source."""
        if any(kind.name == source and kind.is_on(self._app.settings) for kind in all_sources()):
            self._dispatcher.stand_by()

    def _search(self, query: str, limit: int, mode: str = "hybrid") -> object:
        self._vault_watcher.flush()
        return msgspec.to_builtins(self._app.indexer.searcher.search(query, limit, mode))

    def _states(self) -> object:
        states = self._scheduler.states()
        states["vault"] = SourceState(problem=self._vault_watcher.problem or self._dispatcher.problem)
        return msgspec.to_builtins(states)

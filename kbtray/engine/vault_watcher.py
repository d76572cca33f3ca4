"""This module follows the changes to the vault, whether kbtray or another program made them."""

import logging
import threading
import time

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.events import NoteChanged, SourceChanged, StoreReset
from kbtray.engine.orphans import requeue_orphans
from kbtray.index.lexicon import DICTIONARY, SYNONYMS
from kbtray.vault import listing
from kbtray.vault.layout import OWN_FOLDER
from kbtray.vault.watching import FolderWatcher

log = logging.getLogger(__name__)

_SETTLE_SECONDS = 0.25  # An editor's save is several events.
_CHECK_SECONDS = 2
_MOST_BYTES = 1_500_000
_MOST_NOTES, _IN_SECONDS = 40, 10  # More changes by other programs than this are a bulk change.
_SYNC_SECONDS = 1800  # Watchers drop events under load, and hear nothing on some network drives.
_UNWATCHED_SYNC_SECONDS = 60
_WORD_LISTS = {f"{OWN_FOLDER}/{name}" for name in (DICTIONARY, SYNONYMS)}


class VaultWatcher:
    """The VaultWatcher keeps the index current as notes change.

    It indexes a few on its own thread, and leaves many to a background job.
    """

    def __init__(self, app: App) -> None:
        self.problem = ""
        self._app = app
        self._ours: set[str] = set()  # kbtray wrote these, so someone is waiting to find them.
        self._theirs: set[str] = set()
        self._theirs_since = 0.0
        self._other_files: set[str] = set()  # WORKAROUND: Windows reports a deleted folder as a file.
        self._handled: list[float] = []  # when each recent change by another program was indexed
        self._needs_sync = False
        self._synced_at = 0.0
        self._watcher = FolderWatcher(self._on_change)
        self._changes = threading.Lock()
        self._working = threading.Lock()
        self._woken = threading.Event()
        self._is_stopped = False

    def start(self) -> None:
        self._app.events.subscribe(NoteChanged, self._on_own_change)
        self._app.events.subscribe(StoreReset, lambda _: self._on_change("", is_folder=True))
        threading.Thread(target=self._run, name="vault watcher", daemon=True).start()

    def stop(self) -> None:
        self._is_stopped = True
        self._woken.set()

    def wake(self) -> None:
        self._woken.set()

    def flush(self) -> None:
        """Index what has been heard of so far, so that a search finds it."""
        self._catch_up(settled=True)

    def _run(self) -> None:
        while not self._is_stopped:
            self._woken.clear()
            self._catch_up(settled=time.monotonic() - self._theirs_since >= _SETTLE_SECONDS)
            self._woken.wait(_SETTLE_SECONDS if self._theirs and not self.problem else _CHECK_SECONDS)
        self._watcher.stop()

    def _catch_up(self, *, settled: bool) -> None:
        with self._working:
            try:
                self._follow_settings()
                self._index_changes(settled=settled)
                problem = ""
            except KbtrayError as error:
                problem = str(error)
                self._watcher.stop()  # Following anew, once the trouble is over, looks at everything.
            except Exception:
                log.exception("Following the vault failed")
                problem, self._needs_sync = "", True
            if problem != self.problem:
                self.problem = problem
                self._app.events.publish(SourceChanged())

    def _follow_settings(self) -> None:
        vault = self._app.vault
        vault.layout.check()
        if self._watcher.follow(vault.root, (vault.layout.identity(), self._app.settings.search)):
            self._app.indexer.request_sync(verify=True)
            self._synced_at = time.monotonic()

    def _index_changes(self, *, settled: bool) -> None:
        now = time.monotonic()
        with self._changes:
            ours, self._ours = self._ours, set()
            theirs, self._theirs = (self._theirs, set()) if settled else (set(), self._theirs)
            needs_sync, self._needs_sync = self._needs_sync, False
            other_files, self._other_files = self._other_files, set()
        if (needs_sync or other_files) and self._watcher.is_out_of_date():
            # What it heard may be under the wrong paths, and the sync that comes with a new watcher covers it.
            self._watcher.stop()
            theirs = set()
            self._woken.set()
        needs_sync = needs_sync or any(self._app.indexer.store.has_notes_in(path) for path in other_files)
        if ours:
            self._app.indexer.refresh(ours, _MOST_BYTES)
        if theirs := self._app.indexer.out_of_date(theirs):
            self._handled = [then for then in self._handled if now - then < _IN_SECONDS] + [now] * len(theirs)
            if len(self._handled) <= _MOST_NOTES:
                self._app.indexer.refresh(theirs, _MOST_BYTES)
                requeue_orphans(self._app, self._app.vault.catalogue.ids_of(theirs))
            else:
                needs_sync = True
        interval = _SYNC_SECONDS if self._watcher.is_watching else _UNWATCHED_SYNC_SECONDS
        if needs_sync or now - self._synced_at > interval:
            self._app.indexer.request_sync()
            self._synced_at = now

    def _on_own_change(self, event: NoteChanged) -> None:
        with self._changes:
            self._ours.add(event.path)
        self._woken.set()

    def _on_change(self, path: str, is_folder: bool) -> None:
        if path in _WORD_LISTS:
            path, is_folder = "", True
        if listing.is_hidden(path):
            return
        with self._changes:
            if is_folder:
                self._needs_sync = True
            elif not listing.is_note_name(path):
                self._other_files.add(path)
            else:
                if not self._theirs:
                    self._theirs_since = time.monotonic()
                self._theirs.add(path)
        self._woken.set()

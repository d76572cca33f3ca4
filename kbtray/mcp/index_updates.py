"""Keeps the index current for an assistant, without going through a large vault at every call."""

import time
from contextlib import suppress

from kbtray.app import App
from kbtray.cli.indexing import catch_up
from kbtray.vault import listing
from kbtray.vault.watching import FolderWatcher

# A watcher hears nothing on some network drives, so its silence is trusted for only so many times a scan's length.
_TRUSTED_SCANS = 100
_LONGEST_TRUST = 300


class IndexUpdater:
    def __init__(self, app: App) -> None:
        self._app = app
        self._following: object = None
        self._watcher: FolderWatcher | None = None
        self._has_changed = True
        self._trusted_until = 0.0

    def catch_up(self) -> None:
        self._watch()
        if self._has_changed or not self._watcher or time.monotonic() > self._trusted_until:
            self._has_changed, self._trusted_until, started = False, 0, time.monotonic()
            catch_up(self._app)
            ended = time.monotonic()
            self._trusted_until = ended + min((ended - started) * _TRUSTED_SCANS, _LONGEST_TRUST)

    def _watch(self) -> None:
        vault = self._app.vault
        vault.layout.check()
        if (following := (vault.root, self._app.settings.search)) != self._following:
            if self._watcher:
                self._watcher.stop()
            self._following, self._watcher, self._has_changed = following, None, True
            with suppress(OSError):  # the system has run out of watches
                self._watcher = FolderWatcher(vault.root, self._on_change)

    def _on_change(self, path: str, _: bool) -> None:
        if not listing.is_hidden(path):
            self._has_changed = True

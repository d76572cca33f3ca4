"""Keeps the index current for an assistant, without going through a large vault at every call."""

import sys
import time

from kbtray.app import App
from kbtray.engine.index_sync import catch_up
from kbtray.vault import listing
from kbtray.vault.watching import FolderWatcher

# A watcher hears nothing on some network drives, so its silence is trusted for only so many times a scan's length.
_TRUSTED_SCANS = 100
_LONGEST_TRUST = 300


class IndexUpdater:
    def __init__(self, app: App) -> None:
        self._app = app
        self._watcher = FolderWatcher(self._on_change)
        self._has_changed = True
        self._trusted_until = 0.0

    def catch_up(self) -> None:
        vault = self._app.vault
        vault.layout.check()
        is_new = self._watcher.follow(vault.root, (vault.layout.identity(), self._app.settings.search))
        if (
            is_new
            or self._has_changed
            or not self._watcher.is_watching
            or time.monotonic() > self._trusted_until
        ):
            self._has_changed, self._trusted_until, started = False, 0, time.monotonic()
            if problem := catch_up(self._app):
                print(
                    f"kbtray: {problem}", file=sys.stderr
                )  # An assistant shows this in its log of the server.
            ended = time.monotonic()
            self._trusted_until = ended + min((ended - started) * _TRUSTED_SCANS, _LONGEST_TRUST)

    def _on_change(self, path: str, _: bool) -> None:
        if not listing.is_hidden(path):
            self._has_changed = True

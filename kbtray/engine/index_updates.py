"""This module keeps the index current for a process that searches again and again, without a scan each time."""

import sys
import time

from kbtray.app import App
from kbtray.engine.index_sync import catch_up
from kbtray.index.job_kinds import INDEX
from kbtray.vault import listing
from kbtray.vault.watching import FolderWatcher

_TRUSTED_SCANS = 100
_LONGEST_TRUST = 300  # seconds


class IndexUpdater:
    """An IndexUpdater keeps the index current for an assistant or for the browser extension.

    It scans the vault again only when a file may have changed.

    A watcher hears nothing on some network drives. So its silence is trusted only for `_TRUSTED_SCANS` times as long
    as the last scan took.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._watcher = FolderWatcher(self._on_change)
        self._has_changed = True
        self._trusted_until = 0.0

    def catch_up(self) -> None:
        vault = self._app.vault
        vault.layout.check()
        is_new = self._watcher.follow(vault.root, (vault.layout.identity(), self._app.settings.search))
        is_trusted = self._watcher.is_watching and time.monotonic() <= self._trusted_until
        if is_new or self._has_changed or not is_trusted:
            self._has_changed, self._trusted_until, started = False, 0, time.monotonic()
            if problem := catch_up(self._app):
                print(f"kbtray: {problem}", file=sys.stderr)  # An assistant shows this in the server's log.
            # If another process was the engine, the scan has not been made yet.
            self._has_changed |= bool(self._app.ledger.count(INDEX))
            ended = time.monotonic()
            self._trusted_until = ended + min((ended - started) * _TRUSTED_SCANS, _LONGEST_TRUST)

    def _on_change(self, path: str, _: bool) -> None:
        if not listing.is_hidden(path):
            self._has_changed = True

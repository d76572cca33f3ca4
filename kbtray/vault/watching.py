"""This module hears of the changes that other programs make to a folder."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from kbtray.vault.linked_folders import LinkedFolders

log = logging.getLogger(__name__)

# Opening and closing a file are events too, and indexing would cause them without end.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class FolderWatcher(events.FileSystemEventHandler):
    """A FolderWatcher calls `on_change(path, is_folder)` on a thread of its own, with a path inside the folder.

    Its owner calls `follow` again and again, and it starts afresh whenever the folder is another one.
    It can miss changes, so the owner must also scan the folder from time to time.
    """

    def __init__(self, on_change: Callable[[str, bool], None]) -> None:
        self._on_change = on_change
        self._following: object = None
        self._observer: BaseObserver | None = None

    @property
    def is_watching(self) -> bool:
        return self._observer is not None

    def follow(self, root: Path, identity: object = None) -> bool:
        """Watch this folder, and return True if that has only now begun, in which case the owner should scan.

        `identity` is anything that changes when the folder has been replaced, or must be scanned anew.
        """
        if (root, identity) == self._following:
            return False
        self.stop()
        self._following, self._root, self._links = (root, identity), root, LinkedFolders(root)
        observer = Observer()
        try:
            # WORKAROUND: macOS reports resolved paths, so the resolved folder is the one to watch.
            observer.schedule(self, str(self._links.real_root), recursive=True, event_filter=_CHANGES)
            observer.start()
        except OSError as error:  # The system may have run out of watches.
            log.warning("A folder cannot be watched (%s), so it is only scanned", error.strerror)
            return True
        self._observer = observer
        for target in self._links.targets.values():
            if not target.is_relative_to(self._links.real_root):
                with suppress(OSError):  # Its drive may be unplugged. The periodic scan still looks there.
                    observer.schedule(self, str(target), recursive=True, event_filter=_CHANGES)
        return True

    def is_out_of_date(self) -> bool:
        """Say whether a linked folder has come, gone or been pointed elsewhere since the watching began."""
        return self.is_watching and LinkedFolders(self._root).targets != self._links.targets

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
        self._following, self._observer = None, None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for changed in filter(None, (event.src_path, event.dest_path)):
            if path := self._links.path_of_real(Path(os.fsdecode(changed))):
                self._on_change(path, event.is_directory)

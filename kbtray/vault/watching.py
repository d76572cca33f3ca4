"""Hearing of changes that other programs make to a folder."""

import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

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
    """Calls `on_change(path, is_folder)` on its own thread, with a path relative to the root."""

    def __init__(self, root: Path, on_change: Callable[[str, bool], None]) -> None:
        self._root = root.resolve()  # macOS reports resolved paths
        self._on_change = on_change
        self._observer = Observer()
        self._observer.schedule(self, str(self._root), recursive=True, event_filter=_CHANGES)
        self._observer.start()

    def stop(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for changed in filter(None, (event.src_path, event.dest_path)):
            path = Path(os.fsdecode(changed))
            if path.is_relative_to(self._root):
                self._on_change(path.relative_to(self._root).as_posix(), event.is_directory)

"""Locks between processes. The system frees them when their holder dies."""

from pathlib import Path

from filelock import FileLock, Timeout


class Lock(FileLock):
    """Re-entrant, and held by one thread of one process."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, mode=0o600, poll_interval=0.003)

    def try_acquire(self) -> bool:
        try:
            self.acquire(blocking=False)
        except Timeout:
            return False
        return True

    def is_held_elsewhere(self) -> bool:
        if not self.try_acquire():
            return True
        self.release()
        return False

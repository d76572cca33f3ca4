"""This module provides locks between processes. The system frees such a lock when its holder dies."""

from pathlib import Path

from filelock import FileLock, Timeout


class Lock(FileLock):
    """A Lock is held by one thread of one process at a time, and that thread may take it again."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, mode=0o600, poll_interval=0.003)

    def try_acquire(self) -> bool:
        """Take the lock if it is free, without waiting, and return whether it was taken."""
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

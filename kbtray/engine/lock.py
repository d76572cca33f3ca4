"""This module defines the lock that makes one process the engine."""

from pathlib import Path

from kbtray.storage.locks import Lock


class EngineLock:
    """An EngineLock is a file lock whose holder can see that another process is waiting. Use it on one thread.

    A tray or daemon keeps it. A command gives it up when it is wanted.
    """

    def __init__(self, folder: Path) -> None:
        self._engine = Lock(folder / "engine.lock")
        self._waiting = Lock(folder / "engine-wanted.lock")

    def try_acquire(self) -> bool:
        """Take the lock if it is free. If not, this process counts as waiting until it succeeds or releases."""
        # Whoever was waiting goes first, or a command could take back the lock that it has just given up.
        if not (self._waiting.is_locked or self._waiting.try_acquire()) or not self._engine.try_acquire():
            return False
        self._waiting.release()
        return True

    @property
    def is_wanted(self) -> bool:
        return self._waiting.is_held_elsewhere()

    def release(self) -> None:
        self._waiting.release(force=True)
        self._engine.release(force=True)

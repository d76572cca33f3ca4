"""A clock that tests move by hand."""

import threading
import time
from datetime import datetime, timedelta, timezone

CHINA = timezone(timedelta(hours=8))
NEW_YEAR = datetime(2026, 1, 1, tzinfo=CHINA).timestamp()


class Clock:
    """Call it like `time.time`. It stands still between jumps, unless `running`."""

    def __init__(self, start=NEW_YEAR, *, running=False):
        self._elapsed = time.monotonic if running else lambda: 0
        self._offset = start - self._elapsed()
        self._lock = threading.Lock()

    def __call__(self):
        return self._offset + self._elapsed()

    def advance(self, seconds):
        with self._lock:
            self._offset += seconds

    sleep = advance

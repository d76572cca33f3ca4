"""Which of an import's thousands of jobs a command asks the engine about at any one time."""

import time
from collections import Counter
from collections.abc import Collection

from kbtray.capture.intake import IMPORTED_IMAGES, IMPORTED_PAGE
from kbtray.jobs.ledger import RUNNING, Job, Ledger

_SIZE = 100
_STALLED_SECONDS = 5  # far longer than the gap between two fetches


class Window:
    """`keys` changes in place as `advance` hears what is left."""

    def __init__(self, ledger: Ledger) -> None:
        jobs = [
            job
            for job in ledger.unfinished()
            if job.kind in (IMPORTED_PAGE, IMPORTED_IMAGES) and not job.error
        ]
        turns: Counter[str] = Counter()

        def turn(job: Job) -> int:
            turns[job.host] += 1
            return turns[job.host]

        # The hosts take turns, so that the pause between two requests to one of them holds up no other.
        self._coming = sorted(jobs, key=turn)[::-1]
        self._moved_at = time.monotonic()
        self.all_keys = list(dict.fromkeys(job.key for job in jobs))
        self.keys: set[str] = set()
        self.advance([])

    @property
    def done(self) -> int:
        return max(len(self.all_keys) - len(self._coming) - len(self.keys), 0)

    def advance(self, left: Collection[Job]) -> None:
        waiting = {job.key for job in left}
        if waiting != self.keys or any(job.state == RUNNING for job in left):
            self._moved_at = time.monotonic()
        elif time.monotonic() - self._moved_at > _STALLED_SECONDS:
            # The ledger has paused these hosts for failing. Their links stay queued for later.
            paused = {job.host for job in left}
            self._coming, waiting = [job for job in self._coming if job.host not in paused], set()
        self.keys &= waiting
        while self._coming and len(self.keys) < _SIZE:
            self.keys.add(self._coming.pop().key)

"""Keeps each endpoint under Feishu's rate limits."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass

from kbtray.core.errors import WaitError
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import busy

_SHARE = 0.8
_LONGEST_SLEEP = 65  # a job that must wait longer gives up its thread


@dataclass
class Clock:
    """Wall time, because tokens and quotas run on while a laptop sleeps."""

    now: Callable[[], float] = time.time
    sleep: Callable[[float], object] = time.sleep


class Throttle:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._sent: defaultdict[tuple[Endpoint, float], deque[float]] = defaultdict(deque)
        self._paused_until: dict[Endpoint, float] = {}
        self._last_asked = 0.0

    def await_turn(self, endpoint: Endpoint) -> None:
        while (wait := self._take_turn(endpoint)) > 0:
            if wait > _LONGEST_SLEEP:
                raise WaitError(str(busy()), wait)
            self._clock.sleep(wait + 0.001)

    def pause(self, endpoint: Endpoint, seconds: float) -> None:
        """Feishu has said when to come back. That holds for every thread."""
        with self._lock:
            self._paused_until[endpoint] = self._clock.now() + seconds

    def _take_turn(self, endpoint: Endpoint) -> float:
        with self._lock:
            now = self._clock.now()
            if now < self._last_asked - 1:  # the clock was set back
                self._sent.clear()
                self._paused_until.clear()
            self._last_asked = now
            turn = self._paused_until.get(endpoint, now)
            for calls, seconds in endpoint.limits:
                sent = self._sent[endpoint, seconds]
                while sent and sent[0] + seconds <= now:
                    sent.popleft()
                if len(sent) >= max(1, int(calls * _SHARE)):
                    turn = max(turn, sent[0] + seconds)
            if turn <= now:
                for _, seconds in endpoint.limits:
                    self._sent[endpoint, seconds].append(now)
            return turn - now

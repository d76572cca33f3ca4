"""This module keeps the calls to each endpoint under Feishu's rate limits."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass

from kbtray.core.errors import WaitError
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import busy

_SHARE = 0.8  # the part of each limit that kbtray uses
_LONGEST_SLEEP = 65  # A job that must wait for more seconds than this gives up its thread.


@dataclass
class Clock:
    """A Clock tells the time and sleeps, and tests replace both.

    It uses wall time, because tokens expire and months end while a laptop sleeps.
    """

    now: Callable[[], float] = time.time
    sleep: Callable[[float], object] = time.sleep


class Throttle:
    """A Throttle keeps calls within Feishu's rate limits, by making threads wait for their turn at each endpoint."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._sent: defaultdict[tuple[Endpoint, float], deque[float]] = defaultdict(deque)
        self._paused_until: dict[Endpoint, float] = {}
        self._last_asked = 0.0

    def await_turn(self, endpoint: Endpoint) -> None:
        """Sleep until the endpoint may be called, or raise WaitError if that is too far off."""
        while (wait := self._take_turn(endpoint)) > 0:
            if wait > _LONGEST_SLEEP:
                raise WaitError(str(busy()), wait)
            self._clock.sleep(wait + 0.001)

    def pause(self, endpoint: Endpoint, seconds: float) -> None:
        """Hold back every thread's calls to an endpoint, for as long as Feishu has asked."""
        with self._lock:
            self._paused_until[endpoint] = self._clock.now() + seconds

    def _take_turn(self, endpoint: Endpoint) -> float:
        """Record a call and return 0 if one is allowed now. Otherwise return the seconds to wait."""
        with self._lock:
            now = self._clock.now()
            if now < self._last_asked - 1:  # The clock was set back.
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

"""Rate limits and the monthly quota."""

import math
from collections import Counter, defaultdict, deque
from datetime import datetime

from .clock import CHINA
from .routing import ApiError


class RateLimiter:
    """Sliding windows, the strictest reading of "so many a second"."""

    def __init__(self, clock):
        self.enabled = True
        self._clock = clock
        self._recent = defaultdict(deque)
        self._blocked_until = {}

    def admit(self, key, limits, code=99991400, status=429):
        if not self.enabled:
            return
        now = self._clock()
        if (wait := self._blocked_until.get(key, now) - now) > 0:
            raise _throttled(limits, wait, code, status)
        for calls, seconds in limits:
            recent = self._recent[key, seconds]
            while recent and recent[0] + seconds <= now:
                recent.popleft()
            if len(recent) >= calls:
                raise _throttled([(calls, seconds)], recent[0] + seconds - now, code, status)
        for _, seconds in limits:
            self._recent[key, seconds].append(now)

    def throttle(self, route, seconds):
        """Refuse this call, and the route's next ones until the reset that it announces."""
        self._blocked_until[route.name] = self._clock() + seconds
        raise _throttled(route.limits, seconds, 99991400, route.throttle_status)


def _throttled(limits, wait, code, status):
    headers = {"x-ogw-ratelimit-limit": limits[0][0], "x-ogw-ratelimit-reset": math.ceil(wait)}
    # The headers are documented for the gateway's own code only.
    return ApiError(code, "request trigger frequency limit", status, headers if code == 99991400 else {})


class Quota:
    """The tenant's pool of calls. `limit` is None for a paid edition."""

    def __init__(self, clock, limit):
        self.limit = limit
        self.zone = CHINA
        self.by_month = Counter()
        self._clock = clock

    @property
    def month(self):
        return datetime.fromtimestamp(self._clock(), self.zone).strftime("%Y-%m")

    @property
    def used(self):
        return self.by_month[self.month]

    def spend(self, calls=None):
        """Use some calls or all that are left, as another app of the tenant might."""
        self.by_month[self.month] += self.limit - self.used if calls is None else calls

    def check(self):
        if self.limit is not None and self.used >= self.limit:
            raise ApiError(99991403, "This month's API call quota has been exceeded", 429)

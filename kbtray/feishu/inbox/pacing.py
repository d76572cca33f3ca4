"""This module decides when to poll next. Polling every five seconds would use a free plan's month in 14 hours."""

import math

_FASTEST = 10
_QUIET_AT_LEAST = 30
_WITH_EVENTS = 1800
# Polls may use these shares of the remaining calls. The rest is for downloads, reactions and documents.
_SHARE, _SHARE_WITH_EVENTS = 0.6, 0.15
_MOST_CREDIT = 60
_LONGEST = 6 * 3600


class Pacer:
    """A Pacer spaces the polls so that the month's calls last.

    It earns credit, counted in calls, at the rate that the budget can bear. A busy spell spends what a quiet one has
    saved.
    """

    def __init__(self, now: float) -> None:
        self.polled_at = -math.inf
        self._active_at = now
        self._credit = _MOST_CREDIT / 3
        self._cost = 1.0  # the usual number of calls in a poll

    def record(self, now: float, cost: int, calls_per_second: float, *, found_news: bool) -> None:
        """Account for a poll that has just made `cost` calls."""
        if self.polled_at > -math.inf:
            earned = max(0.001, now - self.polled_at) * calls_per_second * _SHARE
            # A first import, or a poll that the user asked for, must not be paid for with hours of silence.
            self._credit = max(0, min(_MOST_CREDIT, self._credit + earned) - cost)
            self._cost = max(1, 0.7 * self._cost + 0.3 * min(cost, 4 * self._cost))
        self.polled_at = now
        if found_news:
            self._active_at = now

    def interval(self, calls_per_second: float, *, has_events: bool, is_catching_up: bool) -> float:
        """Return the seconds from the last poll to the next. `calls_per_second` is what the budget can bear."""
        rate = max(calls_per_second, 1 / _LONGEST / _SHARE)
        affordable = max(0, self._cost - self._credit) / (rate * _SHARE)
        if is_catching_up:
            return min(_LONGEST, max(1, affordable))
        if has_events:
            return min(_LONGEST, max(_WITH_EVENTS, self._cost / (rate * _SHARE_WITH_EVENTS)))
        quiet = max(_QUIET_AT_LEAST, 2 * self._cost / (rate * _SHARE))
        wanted = min(quiet, max(_FASTEST, (self.polled_at - self._active_at) / 2))
        return min(_LONGEST, max(wanted, affordable))

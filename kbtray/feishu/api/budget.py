"""This module counts calls against the setting `feishu.monthly_calls`.

An organisation (a "tenant") on the free plan that runs out of calls can read nothing until the 1st.
"""

import math
from datetime import datetime, timedelta, timezone

from kbtray.context import Context
from kbtray.core.errors import ErrorCode, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.throttle import Clock
from kbtray.storage.database import Database

_CHINA = timezone(timedelta(hours=8))
_SCHEMA = "CREATE TABLE months (start REAL PRIMARY KEY, used INTEGER DEFAULT 0, refused_at REAL DEFAULT 0)"
# Bulk work leaves a share of the budget to the inbox. It shrinks from the first to the second over the month.
_RESERVE, _LEAST_RESERVE = 0.3, 0.02
_PROBE_SECONDS = 3600  # between tries once Feishu says that the quota is used
# The mirror's schedule and the Bitable's each get this share of the calls that are left for bulk work.
_SCHEDULE_SHARE = 0.5


class BudgetError(WaitError):
    """This month's calls are used, by kbtray's own count or by Feishu's, so the job must wait."""

    code = ErrorCode.FEISHU_QUOTA


class ReserveError(BudgetError):
    """The month's Feishu calls are nearly used and the rest are kept for the inbox, so bulk work must wait."""


class Budget:
    """A Budget counts this month's calls for all of kbtray's processes, and refuses those beyond the limit."""

    def __init__(self, context: Context, clock: Clock) -> None:
        self._context = context
        self._clock = clock
        # The count has its own file, because it is written at every call and need not be flushed as the ledger is.
        file = context.folders.data / "feishu-calls.sqlite"
        self._db = Database(file, [_SCHEMA], context.events, derived_version=1)

    @property
    def limit(self) -> float:
        return self._context.settings.feishu.monthly_calls or math.inf

    @property
    def used(self) -> int:
        return self._state()[0]

    @property
    def seconds_left(self) -> float:
        return self._month()[1] - self._clock.now()

    def left(self, *, bulk: bool = False) -> float:
        """Return how many calls may still be made this month. Bulk work may not use the inbox's reserve."""
        start, end = self._month()
        reserve = max(_LEAST_RESERVE, _RESERVE * self.seconds_left / (end - start)) if bulk else 0
        return max(0, self.limit * (1 - reserve) - self.used)

    def interval_for(self, cost: float) -> float:
        """Return the seconds to leave between syncs of `cost` calls each, so that the budget lasts the month."""
        return self.seconds_left * cost / max(cost, 1, self.left(bulk=True) * _SCHEDULE_SHARE)

    def take(self, *, bulk: bool) -> None:
        """Count one call, or raise BudgetError. Do this before sending it, since a call whose reply is lost counts
        too.
        """
        with self._db.transaction():
            if 0 <= self._clock.now() - self._state()[1] < _PROBE_SECONDS:
                raise self._tenant_error()
            wait = min(_PROBE_SECONDS, self.seconds_left + 1)
            if self.left() < 1:
                message = tr(
                    "This month's {count} Feishu calls are used. kbtray will catch up on the 1st, "
                    "or when you raise feishu.monthly_calls.",
                    count=self.limit,
                )
                raise BudgetError(message, wait)
            if self.left(bulk=bulk) < 1:
                message = tr(
                    "The remaining Feishu calls are kept for new messages. This will go on later, "
                    "or when you raise feishu.monthly_calls."
                )
                raise ReserveError(message, wait)
            self._update("used = used + 1")

    def give_back(self) -> None:
        """Take back a call that Feishu does not count: one that was never sent, or that ended in 4xx or 5xx."""
        self._update("used = max(0, used - 1)")

    def tenant_ran_out(self) -> BudgetError:
        """Record that Feishu says the organisation's quota is used, and return the error to raise.

        Calls are then tried once an hour. A refused call is free, and the organisation may be upgraded, or begin
        its month in another time zone.
        """
        self._update("refused_at = ?", self._clock.now())
        return self._tenant_error()

    def allow_probe(self) -> None:
        """Let the next call through at once, although Feishu has refused one. This is for when the user asks."""
        self._update("refused_at = 0")

    def _tenant_error(self) -> BudgetError:
        message = tr(
            "Your organisation has used its monthly Feishu API quota. kbtray will catch up on the 1st, "
            "or when the plan is upgraded."
        )
        wait = self._state()[1] + _PROBE_SECONDS - self._clock.now()
        return BudgetError(message, min(wait, self.seconds_left) + 1)

    def _state(self) -> tuple[int, float]:
        """Return the calls used this month, and the time when Feishu last said that the quota was used."""
        rows = self._db.rows("SELECT used, refused_at FROM months WHERE start = ?", self._month()[0])
        return rows[0] if rows else (0, 0)

    def _update(self, change: str, *values: object) -> None:
        start = self._month()[0]
        self._db.rows("INSERT OR IGNORE INTO months (start) VALUES (?)", start)
        self._db.rows(f"UPDATE months SET {change} WHERE start = ?", *values, start)

    def _month(self) -> tuple[float, float]:
        """Return when the current month starts and ends in China."""
        today = datetime.fromtimestamp(self._clock.now(), _CHINA)
        start = datetime(today.year, today.month, 1, tzinfo=_CHINA)
        return start.timestamp(), (start + timedelta(days=32)).replace(day=1).timestamp()

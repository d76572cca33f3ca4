"""Counts calls against `feishu.monthly_calls`. A free tenant that runs out can read nothing until the 1st."""

import math
from datetime import datetime, timedelta, timezone

from kbtray.context import Context
from kbtray.core.errors import ErrorCode, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.throttle import Clock
from kbtray.storage.database import Database

_CHINA = timezone(timedelta(hours=8))
_SCHEMA = "CREATE TABLE months (start REAL PRIMARY KEY, used INTEGER DEFAULT 0, refused_at REAL DEFAULT 0)"
# Bulk work leaves the inbox this share of the budget for a whole month, less as the month runs out.
_RESERVE, _LEAST_RESERVE = 0.3, 0.02
# A refused call is free, and the tenant may be upgraded, or begin its month in another time zone.
_PROBE_SECONDS = 3600
# Of the calls left for bulk work: there are two schedules, the mirror's and the Bitable's.
_SCHEDULE_SHARE = 0.5


class BudgetError(WaitError):
    code = ErrorCode.FEISHU_QUOTA


class ReserveError(BudgetError):
    """Only bulk work has to wait."""


class Budget:
    def __init__(self, context: Context, clock: Clock) -> None:
        self._context = context
        self._clock = clock
        # Apart from the ledger: this is written at every call, and can do without being flushed.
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
        start, end = self._month()
        reserve = max(_LEAST_RESERVE, _RESERVE * self.seconds_left / (end - start)) if bulk else 0
        return max(0, self.limit * (1 - reserve) - self.used)

    def interval_for(self, cost: float) -> float:
        """The seconds between runs of a scheduled sync that makes so many calls, for the budget to last."""
        return self.seconds_left * cost / max(cost, 1, self.left(bulk=True) * _SCHEDULE_SHARE)

    def take(self, *, bulk: bool) -> None:
        """Before the call, because one whose reply is lost counts too."""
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
        """Feishu does not count a call that ends in 4xx or 5xx."""
        self._update("used = max(0, used - 1)")

    def tenant_ran_out(self) -> BudgetError:
        self._update("refused_at = ?", self._clock.now())
        return self._tenant_error()

    def allow_probe(self) -> None:
        """The user has asked, so Feishu is tried at once."""
        self._update("refused_at = 0")

    def _tenant_error(self) -> BudgetError:
        message = tr(
            "Your organisation has used its monthly Feishu API quota. kbtray will catch up on the 1st, "
            "or when the plan is upgraded."
        )
        wait = self._state()[1] + _PROBE_SECONDS - self._clock.now()
        return BudgetError(message, min(wait, self.seconds_left) + 1)

    def _state(self) -> tuple[int, float]:
        rows = self._db.rows("SELECT used, refused_at FROM months WHERE start = ?", self._month()[0])
        return rows[0] if rows else (0, 0)

    def _update(self, change: str, *values: object) -> None:
        start = self._month()[0]
        self._db.rows("INSERT OR IGNORE INTO months (start) VALUES (?)", start)
        self._db.rows(f"UPDATE months SET {change} WHERE start = ?", *values, start)

    def _month(self) -> tuple[float, float]:
        today = datetime.fromtimestamp(self._clock.now(), _CHINA)
        start = datetime(today.year, today.month, 1, tzinfo=_CHINA)
        return start.timestamp(), (start + timedelta(days=32)).replace(day=1).timestamp()

"""The spans of days that reviews cover. They are dates, so no time zone or change of the clocks stretches one."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

WEEK, MONTH = "week", "month"
DAY = timedelta(days=1)
_DAYS = {WEEK: 7, MONTH: 30}


class RequestError(KbtrayError):
    """The digest that was asked for is not one that there could be."""


@dataclass(frozen=True)
class Period:
    unit: str
    name: str
    first: date
    last: date

    @classmethod
    def holding(cls, unit: str, day: date) -> "Period":
        if unit == WEEK:
            year, week, weekday = day.isocalendar()
            monday = day - DAY * (weekday - 1)
            return cls(unit, f"{year}-W{week:02}", monday, monday + DAY * 6)
        first = day.replace(day=1)
        return cls(unit, f"{first:%Y-%m}", first, (first + DAY * 31).replace(day=1) - DAY)

    @classmethod
    def named(cls, unit: str, name: str, today: date) -> "Period":
        """With no name, the 7 or 30 days that end today."""
        if not name:
            return cls(unit, f"{today}", today - DAY * (_DAYS[unit] - 1), today)
        if name == "last":
            return cls.holding(unit, today).previous
        with suppress(ValueError):
            day = date.fromisoformat(f"{name}-01" if re.fullmatch(r"\d{4}-\d\d", name) else name.upper())
            if date(1971, 1, 1) <= day <= today:
                return cls.holding(unit, day)
        example = cls.holding(unit, today).previous.name
        raise RequestError(tr('Name a period that has begun, such as {example}, or "last".', example=example))

    @property
    def previous(self) -> "Period":
        if self == self.holding(self.unit, self.first):
            return self.holding(self.unit, self.first - DAY)
        return self.named(self.unit, "", self.first - DAY)

    @property
    def anywhere(self) -> tuple[datetime, datetime]:
        """From when it begins in the earliest time zone until it ends in the latest."""
        return datetime.combine(self.first - DAY, time(10), UTC), datetime.combine(
            self.last + DAY, time(12), UTC
        )

    def __contains__(self, moment: datetime | None) -> bool:
        """By the date on the moment's own clock, so a traveller's note is in exactly one period."""
        return moment is not None and self.first <= moment.date() <= self.last

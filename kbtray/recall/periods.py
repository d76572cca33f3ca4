"""This module defines the spans of days that reviews cover.

They are made of dates, so no change of the clocks stretches one.
"""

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
    """The user asked for a digest with an unknown template or an invalid subject."""


@dataclass(frozen=True)
class Period:
    """A Period is a week or a month of the calendar, or else the last 7 or 30 days."""

    unit: str
    name: str
    first: date
    last: date

    @classmethod
    def holding(cls, unit: str, day: date) -> "Period":
        """Return the week or month of the calendar that holds this day."""
        if unit == WEEK:
            year, week, weekday = day.isocalendar()
            monday = day - DAY * (weekday - 1)
            return cls(unit, f"{year}-W{week:02}", monday, monday + DAY * 6)
        first = day.replace(day=1)
        return cls(unit, f"{first:%Y-%m}", first, (first + DAY * 31).replace(day=1) - DAY)

    @classmethod
    def named(cls, unit: str, name: str, today: date) -> "Period":
        """Return the period with this name or date.

        "last" is the last whole one, and no name is the days up to today.
        """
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
    def in_any_zone(self) -> tuple[datetime, datetime]:
        """Return when it begins in the earliest time zone, and when it ends in the latest."""
        start = datetime.combine(self.first - DAY, time(10), UTC)
        return start, datetime.combine(self.last + DAY, time(12), UTC)

    def __contains__(self, moment: datetime | None) -> bool:
        """Go by the date on the moment's own clock, so that a traveller's note is in exactly one period."""
        return moment is not None and self.first <= moment.date() <= self.last

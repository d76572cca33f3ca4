"""`tag:`, `site:`, `type:`, `status:`, `before:` and `after:`."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

NAMES = ("tag", "site", "type", "status", "before", "after")
STATUSES = ("ok", "pending", "failed", "review")
_DATE = re.compile(r"(\d{4})(?:[-/.年]?(\d\d?)(?:[-/.月]?(\d\d?))?)?[-/.年月日]?")


class Filter(NamedTuple):
    name: str  # empty for one that chooses every note
    value: str  # folded
    is_negated: bool
    time: float = 0

    def accepts(self, value: str) -> bool:
        """Whether one of a note's folded values will do."""
        if self.name == "tag":  # a tag covers those nested under it
            return f"{value}/".startswith(f"{self.value}/")
        if self.name == "site":  # zhihu.com covers zhuanlan.zhihu.com, and so does zhihu
            return f".{value}".endswith(f".{self.value}") or self.value in value.split(".")[:-1]
        return value == self.value


def parse_filter(name: str, value: str, is_negated: bool) -> Filter | None:
    """None if the value cannot be meant for this filter, and so is ordinary text."""
    if name in ("before", "after"):
        if date := _DATE.fullmatch(value):
            year, month, day = map(int, date.groups("1"))
            with suppress(ValueError, OverflowError, OSError):
                return Filter(name, value, is_negated, datetime(year, month, day).timestamp())
        return None
    if name == "status" and value not in STATUSES:
        return None
    if name == "site":
        value = re.sub(r"^(https?://)?(www\.)?|/.*", "", value)
    return Filter(name, value.removeprefix("#"), is_negated)

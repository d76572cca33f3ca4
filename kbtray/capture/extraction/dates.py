"""This module reads a date out of a text, in the ways that pages write one."""

import re
from contextlib import suppress
from datetime import date, datetime

# These are the beginnings of the months' names in the main languages of Europe, in order.
_MONTHS = [
    tuple(names.split())
    for names in (
        "jan jän ene genn янв",
        "feb fév fev фев",
        "mar mär maart мар",
        "apr avr abr апр",
        "may mai magg mei мая май",
        "jun juin giu июн",
        "jul juil lug июл",
        "aug aoû ago agu авг",
        "sep set сен",
        "oct okt ott out окт",
        "nov ноя",
        "dec dez déc dic des дек",
    )
]
_MONTH = rf"(?P<month>(?:{'|'.join(name for names in _MONTHS for name in names)})[^\W\d]{{0,7}})\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)? ?,? {_YEAR}",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?(?: of | de |[ -]){_MONTH},?(?: de |[ -]){_YEAR}",
        rf"(?<![\d.])(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        # With other separators, the order is known only if the day is past the twelfth.
        rf"(?<![\d/])(?P<day>1[3-9]|[23]\d)[-/](?P<month>\d\d?)[-/]{_YEAR}",
        rf"(?<![\d/])(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d)[-/]{_YEAR}",
        r"^(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)$",
    )
]
# Software writes these for a date that was never set.
_UNSET = ("1970-01-01", "1969-12-31", "1900-01-01")


def iso_date(text: str) -> str:
    """Return the first date in a text in ISO form, or "". A date such as 01/02/2024 is not guessed at.

    A time is kept only if the text is in ISO form already.
    """
    with suppress(ValueError):
        if re.match(r"(?:19|20)\d\d-\d\d-\d\dT", text) and not text.startswith(_UNSET):
            return datetime.fromisoformat(text).isoformat(timespec="seconds")
    return next((day for _, _, day in find_dates(text) if day not in _UNSET), "")


def find_dates(text: str) -> list[tuple[int, int, str]]:
    """Return where each date in a short text starts and ends, and its ISO form."""
    found = []
    for pattern in _DATES if _HAS_YEAR.search(text) else ():
        for match in pattern.finditer(text):
            with suppress(ValueError):
                day = date(int(match["year"]), _month_number(match["month"].lower()), int(match["day"]))
                found.append((match.start(), match.end(), day.isoformat()))
    return sorted(found)


def _month_number(month: str) -> int:
    return next((number for number, names in enumerate(_MONTHS, 1) if month.startswith(names)), 0) or int(
        month
    )

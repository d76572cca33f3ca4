"""This module turns words for a time, such as 上周 or `past 3 days`, into the days that they stand for."""

import functools
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from kbtray.core.i18n import tr

_DAY, _WEEK, _MONTH, _YEAR = "day", "week", "month", "year"
_UNITS = {"天": _DAY, "日": _DAY, "周": _WEEK, "星期": _WEEK, "礼拜": _WEEK, "月": _MONTH, "年": _YEAR}
_DAYS_IN = {_DAY: 1, _WEEK: 7, _MONTH: 30, _YEAR: 365}
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DIGITS = "一二三四五六七八九"
_NUMBERS = {
    **{digit: value for value, digit in enumerate(_DIGITS, 1)},
    **{word: n for n, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight"], 1)},
    **{"nine": 9, "ten": 10, "两": 2, "a": 1, "a couple of": 2, "couple of": 2},
    **dict.fromkeys(["几", "a few", "few", "several"], 5),
}
# Each of these counts back from the present day, week, month or year.
_STEPS_BACK = {
    **dict.fromkeys(["今", "本", "这", "this"], 0),
    **dict.fromkeys(["昨", "上", "去", "last"], 1),
    **{"前": 2, "上上": 2, "大前": 3},
}

_COUNT = rf"\d{{1,3}}|[{_DIGITS}]?十[{_DIGITS}]?|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))}"
_CHINESE_UNIT, _ENGLISH_UNIT = "个?(天|日|周|星期|礼拜|月|年)", "(day|week|month|year)s?"
_CHINESE_WEEK = "(?:周|星期|礼拜)"
_PART_OF_DAY = "(?:早上|早晨|上午|中午|下午|晚上|夜里)?"
_MONTH_NAME = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split()) + "|sept"
_YEAR_NUMBER = r"(?:19[89]|20\d)\d"


class Days(NamedTuple):
    """Days is a run of whole days."""

    first: date  # `date.min` if they have no start
    last: date

    def label(self, today: date) -> str:
        """Return the days as a person would name them."""
        first, last = self
        if first == date.min:
            return tr("before {day}", day=day_name(last + timedelta(1), today))
        if self in (weeks := [_holding(_WEEK, today, back) for back in (0, 1)]):
            return [tr("This week"), tr("Last week")][weeks.index(self)]
        if self == _holding(_YEAR, first):
            return tr("{year}", year=first.year)
        if self == _holding(_MONTH, first):
            return tr("{month} {year}", month=_month_name(first), year=first.year)
        age = (today - first).days
        start = day_name(first, first if age < _DAYS_IN[_YEAR] / 2 else today)  # A recent day needs no year.
        if first == last:
            return {0: tr("Today"), 1: tr("Yesterday")}.get(age, start)
        return f"{start} – {tr('Today') if last >= today else day_name(last, first)}"


def day_name(day: date, today: date) -> str:
    """Return a date in words. The year is left out if it is the present one."""
    if day.year == today.year:
        return tr("{month} {day}", month=_month_name(day), day=day.day)
    return tr("{month} {day}, {year}", month=_month_name(day), day=day.day, year=day.year)


def days_of(words: str, today: date) -> Days | None:
    """Return the days that some folded words stand for, or None if no calendar has them."""
    bare = re.sub("^(?:since|before|after) |以来$|[以之]后$", "", words)
    if not any(pattern.fullmatch(bare) for pattern, _ in _compiled_forms()):  # 三天之前 is a form of its own.
        bare = re.sub("[以之]前$", "", bare)
    for pattern, read in _compiled_forms():
        if match := pattern.fullmatch(bare):
            try:
                days = read(today, *match.groups())
            except (ValueError, OverflowError):
                return None
            if days.first.year <= 1970:  # Some systems have no timestamps for earlier days.
                return None
            return _bounded(days, words.replace(bare, "").strip(), today)
    return None


def _bounded(days: Days, bound: str, today: date) -> Days | None:
    """Return the days that a word such as "since" or 之前 makes of these."""
    if bound in ("before", "以前", "之前"):
        return Days(date.min, days.first - timedelta(1))
    if bound in ("after", "以后", "之后"):
        return Days(days.last + timedelta(1), today) if days.last < today else None
    return Days(days.first, today) if bound else days


def _month_name(day: date) -> str:
    return tr("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split()[day.month - 1]


def _number(words: str) -> int:
    tens, ten, ones = words.partition("十")
    if ten:
        return 10 * _NUMBERS.get(tens, 1) + _NUMBERS.get(ones, 0)
    return _NUMBERS.get(words) or int(words)


def _holding(unit: str, day: date, back: int = 0) -> Days:
    """Return the day, week, month or year of the calendar that holds this day, or one that is so many earlier."""
    if unit == _YEAR:
        return Days(date(day.year - back, 1, 1), date(day.year - back, 12, 31))
    if unit == _MONTH:
        year, month = divmod(day.year * 12 + day.month - 1 - back, 12)
        first = date(year, month + 1, 1)
        return Days(first, (first + timedelta(31)).replace(day=1) - timedelta(1))
    length = _DAYS_IN[unit]
    first = day - timedelta(back * length + (day.weekday() if unit == _WEEK else 0))
    return Days(first, first + timedelta(length - 1))


def _named(today: date, step: str, unit: str | None = None) -> Days:
    return _holding(_UNITS.get(unit, unit) if unit else _DAY, today, _STEPS_BACK[step])


def _ago(today: date, count: str, unit: str) -> Days:
    if count in ("几", "a few", "few", "several"):
        return _past(today, "7", unit)
    if count == "半":
        return _past(today, "1", unit)
    return _holding(_UNITS.get(unit, unit), today, _number(count))


def _past(today: date, count: str | None, unit: str) -> Days:
    """Return the days up to today. They reach back the whole time, as the offers for `after:` do."""
    length = _DAYS_IN[_UNITS.get(unit, unit)]
    return Days(today - timedelta(length // 2 if count == "半" else _number(count or "1") * length), today)


def _weekday(today: date, step: str | None, name: str) -> Days:
    """Return a weekday or the weekend: of the week that `step` names, or else the latest."""
    names = [*_WEEKDAYS.split(), *"一二三四五六日"]
    is_weekend = name in ("末", "weekend")
    weekday = 5 if is_weekend else names.index(name.replace("天", "日")) % 7
    if step in (None, "last"):
        first = today - timedelta((today.weekday() - weekday) % 7)
        if step and first + timedelta(is_weekend) >= today:
            first -= timedelta(7)
    else:
        first = _holding(_WEEK, today, _STEPS_BACK[step]).first + timedelta(weekday)
    return Days(first, first + timedelta(is_weekend))


def _dated(today: date, year: str | None, month: str | None = None, day: str | None = None) -> Days:
    """Return a year, a month or a day. Without a year, it is the latest that has begun."""
    in_year = today.year - _STEPS_BACK[year] if year in _STEPS_BACK else int(year or today.year)
    if not month:
        return _holding(_YEAR, date(in_year, 1, 1))
    short_names = [name[:3] for name in _MONTHS.split()]
    number = short_names.index(month[:3]) + 1 if month[:3] in short_names else _number(month)
    in_month = _number(day or "1")
    if not year and (number, in_month) > (today.month, today.day):
        in_year -= 1
    return _holding(_DAY if day else _MONTH, date(in_year, number, in_month))


def _english_date(today: date, step: str | None, month: str, day: str | None, year: str | None) -> Days:
    is_year_ago = step == "last" and _dated(today, None, month) == _holding(_MONTH, today)
    return _dated(today, year or ("last" if is_year_ago else None), month, day)


# Where one form begins another, the longer comes first. The groups are the function's arguments.
_FORMS: dict[str, Callable[..., Days]] = {
    rf"(?:([今去前]|{_YEAR_NUMBER}) ?年的? ?)?({_COUNT}) ?月[份初底末]?(?: ?({_COUNT}) ?[日号])?": _dated,
    rf"({_YEAR_NUMBER}) ?年": _dated,
    rf"({_YEAR_NUMBER})[-/.](\d\d?)[-/.](\d\d?)": _dated,
    rf"(?:最近|过去|近|这(?!一|个)|前(?=[两几]天))的? ?({_COUNT}|半) ?{_CHINESE_UNIT}[内来]?": _past,
    rf"({_COUNT}|半) ?{_CHINESE_UNIT}[以之]?内": _past,
    rf"({_COUNT}|半) ?{_CHINESE_UNIT}[以之]?前": _ago,
    rf"(?:(上上|[上这本])个?)?{_CHINESE_WEEK}([一二三四五六日天末])": _weekday,
    rf"(上上|[上这本])一?个?({_CHINESE_WEEK}|月)[初底末]?": _named,
    r"([今去前]|这(?=一))一?(年)[初底末]?": _named,
    r"([年月])初": lambda today, unit: _named(today, "今", unit),
    rf"(大前|[今昨前])[天日早晚儿]{_PART_OF_DAY}": _named,
    r"(?:the )?day before yesterday": lambda today: _holding(_DAY, today, 2),
    r"yesterday(?: morning| afternoon| evening)?|last night": lambda today: _holding(_DAY, today, 1),
    r"today|tonight|this (?:morning|afternoon|evening)|刚[才刚]?": lambda today: _holding(_DAY, today),
    rf"(?:(?:the |this )?past|the last|last(?= (?:{_COUNT}) )) (?:({_COUNT}) )?{_ENGLISH_UNIT}": _past,
    rf"({_COUNT}) {_ENGLISH_UNIT} ago": _ago,
    rf"(?:(this|last) )?({'|'.join(_WEEKDAYS.split())}|weekend)": _weekday,
    r"(this|last) (week|month|year)": _named,
    rf"(?:(this|last) )?({_MONTH_NAME})(?: (\d\d?)(?:st|nd|rd|th)?(?!\d))?(?:,? ({_YEAR_NUMBER}))?": _english_date,
    rf"({_YEAR_NUMBER})": _dated,
    r"the other day|前些天": lambda today: _past(today, "7", _DAY),
    r"最近|近期|前阵子|前段时间|recent(?:ly)?|lately": lambda today: _past(today, "1", _MONTH),
}
TIME = f"(?:since |before |after )?(?:{'|'.join(_FORMS)})(?:以来|[以之][前后])?"
# Each of the forms has one of these in it.
SIGNS_OF_A_TIME = [
    *"天日周期拜月年早晚儿近刚阵间",
    *("day", "week", "month", "year", "night", "this ", "recent", "lately", "19", "20"),
    *(name[:3] for name in _MONTHS.split()),
]
# Even alone, these may be a subject or the start of a longer word.
NAME_OF_A_TIME = re.compile(
    rf"\d{{4}}.*|.*月.*[日号]|{_CHINESE_WEEK}.|最近|近期|刚.?|.初|recent(?:ly)?|lately|weekend"
    rf"|(?:{_MONTH_NAME})(?: .*)?|{'|'.join(_WEEKDAYS.split())}"
)
# Beside other words, these are as often part of the subject, as in `2023 年 GDP`, `Black Friday` and `三天内 退货`.
DOUBTFUL_TIME = re.compile(
    rf"{NAME_OF_A_TIME.pattern}|(?!最近|过去).*(?:内|[以之][前后])|(?:before|after) [^ ]*"
)


@functools.cache
def _compiled_forms() -> list[tuple[re.Pattern[str], Callable[..., Days]]]:
    return [(re.compile(form), read) for form, read in _FORMS.items()]

"""This module writes a spreadsheet's value as its number format shows it."""

import functools
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

from xlfmt import format_value

# These are the formats that a file names by number alone, as ECMA-376 lists them. Those whose look depends on the
# reader's country are left out if they are dates, and lose their currency sign if they are money.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0"},
    **{12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM"},
    **{19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    # WORKAROUND: calamine takes the dates and times of East Asian editions for plain numbers.
    **dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33, 34, 35, 55, 56), "h:mm:ss"),
}
_LOCALE = re.compile(r"\[\$-[^\]]*\]")
# xlfmt does not know eras, Buddhist years or East Asian weekdays.
_OTHER_CALENDAR = re.compile(r"(?i)aaa|(?<![a-z])(?:g+e*|e+|b+)(?![a-z+-])")
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_SIMPLE = re.compile(r"(?P<groups>#,##)?0(?:\.(?P<places>0+))?(?P<percent>%?)")
_ROUNDING_ERROR = 1e-9


def formatted(value: object, code: str = "", date1904: bool = False) -> str:
    """Return the text that a cell shows, or its plain value if the format cannot be applied."""
    if isinstance(value, str | bool) or not (code := _usable(code)):
        return _plain(value)
    try:
        shown = _shown(value / timedelta(days=1) if isinstance(value, timedelta) else value, code, date1904)
    except (TypeError, ValueError, ArithmeticError, LookupError):
        return _plain(value)
    if not shown.strip("#"):
        return _plain(value)
    return with_hidden_number(shown, value) if isinstance(value, int | float) else shown


@functools.lru_cache(maxsize=20_000)
def _shown(value: object, code: str, date1904: bool) -> str:
    # Most cells of a large sheet have one of these formats, and xlfmt takes ten times as long over them.
    if isinstance(value, float) and (simple := _SIMPLE.fullmatch(code)):
        with localcontext(rounding=ROUND_HALF_UP):
            shape = (
                f"z{',' if simple['groups'] else ''}.{len(simple['places'] or '')}{simple['percent'] or 'f'}"
            )
            return format(Decimal(f"{value:.15g}"), shape)
    return " ".join(format_value(value, code, date1904).split())


@functools.cache
def _usable(code: str) -> str:
    """Return a format as xlfmt needs it, or nothing if the plain value is better."""
    if code.lower() in ("general", "@") or _OTHER_CALENDAR.search(_LITERAL.sub("", code)):
        return ""
    # Chinese editions escape a character with "!".
    return re.sub(r'("[^"]*"|\\.)|!(.)', lambda match: match[1] or f"\\{match[2]}", _LOCALE.sub("", code))


def with_hidden_number(shown: str, value: float) -> str:
    """Add the number in brackets if its format hides it wholly, as "0.00" does for 0.004."""
    is_hidden = abs(value) > _ROUNDING_ERROR and not re.search("[1-9]", shown)
    return f"{shown} ({_plain(value)})" if is_hidden else shown


def _plain(value: object) -> str:
    value = getattr(value, "value", value)  # An error, such as #DIV/0!, has its text there.
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # A spreadsheet keeps 15 digits.
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)

"""This module writes the number of a list's item or a heading, in the formats that Word names."""

from collections.abc import Callable
from functools import partial
from string import ascii_lowercase, ascii_uppercase

_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC")),
    *((50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)
_LARGEST = 3999


def numeral(number: int, form: str) -> str:
    """Return the number in this format, or in digits if the format is unknown or cannot hold it."""
    return _FORMS[form](number) if form in _FORMS and 0 < number <= _LARGEST else str(number)


def _roman(number: int) -> str:
    written = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        written += letters * count
    return written


def _lettered(letters: str, number: int) -> str:
    """Count as Word does, which goes on from z with aa and bb."""
    rounds, place = divmod(number - 1, len(letters))
    return letters[place] * (rounds + 1)


def _listed(signs: str, number: int) -> str:
    return signs[number - 1] if number <= len(signs) else str(number)


def _chinese(digits: str, units: str, number: int) -> str:
    places = zip(f"{number:04}", [*reversed(units), ""], strict=True)
    written = "".join(digits[int(digit)] + unit if digit != "0" else " " for digit, unit in places)
    written = digits[0].join(written.split())
    return written.removeprefix("一") if 10 <= number < 20 else written


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


_FORMS: dict[str, Callable[[int], str]] = {
    "upperRoman": _roman,
    "lowerRoman": lambda number: _roman(number).lower(),
    "upperLetter": partial(_lettered, ascii_uppercase),
    "lowerLetter": partial(_lettered, ascii_lowercase),
    "decimalZero": "{:02}".format,
    "ordinal": _ordinal,
    "ideographTraditional": partial(_listed, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": partial(_listed, "子丑寅卯辰巳午未申酉戌亥"),
    "ideographEnclosedCircle": partial(_listed, "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩"),
    "decimalEnclosedParen": "({})".format,
    "decimalEnclosedFullstop": "{}.".format,
    "chineseLegalSimplified": partial(_chinese, "零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
    "ideographLegalTraditional": partial(_chinese, "零壹貳參肆伍陸柒捌玖", "拾佰仟"),
    **dict.fromkeys(
        ("decimalEnclosedCircle", "decimalEnclosedCircleChinese"),
        partial(_listed, "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    ),
    **dict.fromkeys(
        (
            *("chineseCounting", "chineseCountingThousand", "japaneseCounting"),
            *("taiwaneseCounting", "taiwaneseCountingThousand"),
        ),
        partial(_chinese, "零一二三四五六七八九", "十百千"),
    ),
}

"""This module reads a query's filters: `tag:`, `site:`, `type:`, `status:`, `is:`, `has:`, `before:` and `after:`."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from kbtray.core.i18n import tr

NAMES = ("tag", "site", "type", "status", "is", "has", "before", "after")
FIXED_VALUES = {
    "status": ("ok", "pending", "failed", "review"),
    "is": ("unread", "read", "starred", "private"),
    "has": ("highlights",),
}
_DATE = re.compile(r"(\d{4})(?:[-/.年]?(\d\d?)(?:[-/.月]?(\d\d?))?)?[-/.年月日]?")


class Filter(NamedTuple):
    """A Filter is one condition of a query, such as `tag:python` or `-site:zhihu.com`."""

    name: str  # A filter with no name chooses every note.
    value: str  # folded
    is_negated: bool
    time: float = 0  # the date of `before:` or `after:`, as a Unix time
    is_plain: bool = False  # It was given in plain words, such as `last month`.


def type_name(value: str) -> str:
    """Return what the interface calls a value of `type:`."""
    names = {
        "web": tr("Web page"),
        "text": tr("Text"),
        "code": tr("Code"),
        "image": tr("Image"),
        "file": tr("File"),
        "pdf": "PDF",
        "feishu_message": tr("Feishu message"),
        "feishu_doc": tr("Feishu document"),
        "book": tr("Book"),
        "digest": tr("Digest"),
        "note": tr("Your own note"),
    }
    return names.get(value, value)


def filters_accepting(name: str, value: str) -> set[str]:
    """Return the values of the filter `name` that choose a note which has this folded value."""
    if name == "tag":  # A tag covers those that are nested under it.
        parts = value.lstrip("#").split("/")
        return {"/".join(parts[: depth + 1]) for depth in range(len(parts))}
    if name == "site":  # Both zhihu.com and zhihu cover zhuanlan.zhihu.com.
        labels = value.split(".")
        return {*(".".join(labels[start:]) for start in range(len(labels))), *labels[:-1]}
    return {value}


def parse_filter(name: str, value: str, is_negated: bool) -> Filter | None:
    """Return the filter, or None if the value cannot be meant for it and so is ordinary text."""
    if name in ("before", "after"):
        if date := _DATE.fullmatch(value):
            year, month, day = map(int, date.groups("1"))
            with suppress(ValueError, OverflowError, OSError):
                return Filter(name, value, is_negated, datetime(year, month, day).timestamp())
        return None
    if name in FIXED_VALUES and value not in FIXED_VALUES[name]:
        return None
    if name == "site":
        value = re.sub(r"^(https?://)?(www\.)?|/.*", "", value)
    return Filter(name, value.removeprefix("#"), is_negated)

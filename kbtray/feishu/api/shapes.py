"""This module reads Feishu's JSON leniently, because its shapes are not always the documented ones."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

Json = dict[str, Any]
Query = Mapping[str, str | int]

TIMES = range(2 * 86_400, 32_000_000_000)  # the seconds that every system can turn into a local time


def part(value: Any, *keys: str) -> Json:
    """Return the object that lies under these nested keys, or an empty one if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    """Return the value if it is a list, and otherwise an empty list."""
    return value if isinstance(value, list) else []


def objects(value: object) -> list[Json]:
    """Return the objects in a list, leaving out empty ones and values of any other type."""
    return [each for each in listed(value) if isinstance(each, dict) and each]


def items_of(pages: Iterable[Json]) -> list[Json]:
    """Return the items of all the pages of a listing."""
    return [item for page in pages for item in objects(page.get("items") or page.get("files"))]


def whole_number(value: object) -> int:
    """Return a number that Feishu wrote as a number or as a string, or 0 for anything else."""
    return int(text) if (text := str(value)).isdecimal() and len(text) < 20 else 0


def local_time(seconds: float) -> datetime:
    """Return a Unix time as a local time. One that the system could not convert is moved into range."""
    return datetime.fromtimestamp(min(max(seconds, TIMES.start), TIMES.stop)).astimezone()

"""Reading Feishu's JSON, whose shapes are not always the documented ones."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

Json = dict[str, Any]
Query = Mapping[str, str | int]

TIMES = range(2 * 86_400, 32_000_000_000)  # the seconds that every system can turn into a local time


def part(value: Any, *keys: str) -> Json:
    """The object under these keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    """The list, or an empty one."""
    return value if isinstance(value, list) else []


def objects(value: object) -> list[Json]:
    return [each for each in listed(value) if isinstance(each, dict) and each]


def items_of(pages: Iterable[Json]) -> list[Json]:
    return [item for page in pages for item in objects(page.get("items") or page.get("files"))]


def whole_number(value: object) -> int:
    """Feishu writes numbers as numbers or as strings."""
    return int(text) if (text := str(value)).isdecimal() and len(text) < 20 else 0


def local_time(seconds: float) -> datetime:
    return datetime.fromtimestamp(min(max(seconds, TIMES.start), TIMES.stop)).astimezone()

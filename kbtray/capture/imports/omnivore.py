"""This module reads Omnivore's export, which is a JSON array with one object for each saved page."""

from collections.abc import Iterator
from typing import Any

import msgspec

from kbtray.capture.imports.entries import Entry, ExportFile, entry, time_of


class _Item(msgspec.Struct, rename="camel"):
    url: str | None = None
    title: str | None = None
    labels: list[str | dict[str, Any]] | None = None
    saved_at: str | float | None = None


def recognises(file: ExportFile) -> bool:
    return isinstance(file.json, list) and any(isinstance(item, dict) and "url" in item for item in file.json)


def read(file: ExportFile) -> Iterator[Entry]:
    for item in file.json_as(list[_Item]):
        labels = [each if isinstance(each, str) else str(each.get("name", "")) for each in item.labels or ()]
        yield entry(item.url or "", title=item.title or "", tags=labels, saved_at=time_of(item.saved_at))

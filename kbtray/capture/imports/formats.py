"""The exports that can be read, told apart by their content."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import msgspec

from kbtray.capture.imports.bookmarks import read_bookmarks
from kbtray.capture.imports.entries import entry, is_day_first, time_of
from kbtray.capture.intake import Capture
from kbtray.capture.readers.plain import rows_of, text_of
from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.limits import LARGEST_FILE, check_unpacked_size

Entries = Iterator[Capture | None]
# Pocket's, Instapaper's and Raindrop's names for the same things.
_COLUMNS = {
    "url": ("url", "link", "href"),
    "title": ("title",),
    "tags": ("tags",),
    "folder": ("folder",),
    "remark": ("note", "selection"),
    "highlights": ("highlights",),
    "time": ("timeadded", "timestamp", "created"),
}
_NOT_FOLDERS = ("unread", "archive", "unsorted")
_PART_OF_EXPORT = re.compile(r"(?i)(?!\._).*\.(?:csv|html?)|metadata.*\.json")


def read_export(data: bytes, name: str) -> list[Capture | None]:
    entries = list(
        _read_archive(data, name) if data.startswith(b"PK\x03\x04") else _read_text(text_of(data), name)
    )
    if not any(entries):
        raise KbtrayError(
            tr(
                "No links were found in {file}. kbtray reads browser bookmarks (HTML), and exports from "
                "Pocket, Instapaper, Raindrop, Omnivore and Karakeep.",
                file=name,
            )
        )
    return entries


def _read_archive(data: bytes, name: str) -> Entries:
    """Pocket and Omnivore send their exports zipped. Omnivore's `content/` holds articles, not bookmarks."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            paths = {PurePosixPath(member.filename): member for member in archive.infolist()}
            parts = [
                m
                for p, m in paths.items()
                if _PART_OF_EXPORT.fullmatch(p.name) and p.parent.name != "content"
            ]
            check_unpacked_size(sum(part.file_size for part in parts), LARGEST_FILE)
            contents = {part.filename: archive.read(part) for part in parts}
    except KbtrayError:
        raise
    except Exception as error:  # zipfile and each of its compressors have their own ways to say so
        raise KbtrayError(tr("{file} is damaged or protected by a password.", file=name)) from error
    for part_name, content in contents.items():
        yield from _read_text(text_of(content), part_name)


def _read_text(text: str, name: str) -> Entries:
    start = text.lstrip()[:1]
    if start == "<":
        return read_bookmarks(text)
    return _read_json(text, name) if start in ("[", "{") else _read_table(text)


def _read_table(text: str) -> Entries:
    rows = iter(rows_of(text))
    for header in rows:
        names = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
        places = {
            key: names.index(word) for key, words in _COLUMNS.items() for word in words if word in names
        }
        if "url" in places:
            break
    else:
        return
    records = [
        dict.fromkeys(_COLUMNS, "")
        | {key: row[place].strip() for key, place in places.items() if place < len(row)}
        for row in rows
        if "".join(row).strip() and row != header
    ]
    day_first = is_day_first(record["time"] for record in records)
    for record in records:
        folder = record["folder"]
        yield entry(
            record["url"],
            title=record["title"],
            tags=_split_tags(record["tags"]),
            folders=[] if folder.lower() in _NOT_FOLDERS else folder.split("/"),
            remark="\n".join(filter(None, [record["remark"], record["highlights"]])),
            saved_at=time_of(record["time"], day_first=day_first),
        )


def _split_tags(cell: str) -> list[str]:
    try:
        return msgspec.json.decode(cell, type=list[str])  # Instapaper
    except msgspec.DecodeError:
        return re.split("[|,]", cell)


class _Omnivore(msgspec.Struct, rename="camel"):
    url: str | None = None
    title: str | None = None
    labels: list[str | dict[str, Any]] | None = None
    saved_at: str | float | None = None


class _KarakeepContent(msgspec.Struct):
    url: str | None = None
    text: str | None = None


class _KarakeepBookmark(msgspec.Struct, rename="camel"):
    created_at: str | float | None = None
    title: str | None = None
    tags: list[str] | None = None
    note: str | None = None
    lists: list[str] | None = None
    content: _KarakeepContent | None = None


class _KarakeepList(msgspec.Struct, rename="camel"):
    id: str
    name: str | None = None
    parent_id: str | None = None


class _Karakeep(msgspec.Struct):
    bookmarks: list[_KarakeepBookmark] = []
    lists: list[_KarakeepList] | None = None


def _read_json(text: str, name: str) -> Entries:
    try:
        export = msgspec.convert(json.loads(text), list[_Omnivore] | _Karakeep)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise KbtrayError(tr("{file} is not a valid export: {cause}", file=name, cause=error)) from error
    if isinstance(export, _Karakeep):
        yield from _read_karakeep(export)
        return
    for item in export:
        labels = [
            label if isinstance(label, str) else str(label.get("name", "")) for label in item.labels or ()
        ]
        yield entry(item.url or "", title=item.title or "", tags=labels, saved_at=time_of(item.saved_at))


def _read_karakeep(export: _Karakeep) -> Entries:
    lists = {each.id: each for each in export.lists or ()}

    def path_of(list_id: str | None) -> list[str]:
        names: dict[str, str] = {}
        while list_id in lists and list_id not in names:
            names[list_id], list_id = lists[list_id].name or "", lists[list_id].parent_id
        return list(names.values())[::-1]

    for bookmark in export.bookmarks:
        content = bookmark.content or _KarakeepContent()
        first, *others = [path_of(list_id) for list_id in bookmark.lists or ()] or [[]]
        yield entry(
            content.url or "",
            text=content.text or "",
            title=bookmark.title or "",
            tags=[*(bookmark.tags or ()), *(name for path in others for name in path)],
            folders=first,
            remark=bookmark.note or "",
            saved_at=time_of(bookmark.created_at),
        )

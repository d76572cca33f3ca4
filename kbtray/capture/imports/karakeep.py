"""This module reads Karakeep's export, which is a JSON object with its bookmarks and its nested lists."""

from collections.abc import Iterator

import msgspec

from kbtray.capture.imports.entries import Entry, ExportFile, entry, time_of


class _Content(msgspec.Struct):
    url: str | None = None
    text: str | None = None


class _Bookmark(msgspec.Struct, rename="camel"):
    created_at: str | float | None = None
    title: str | None = None
    tags: list[str] | None = None
    note: str | None = None
    lists: list[str] | None = None
    content: _Content | None = None


class _List(msgspec.Struct, rename="camel"):
    id: str
    name: str | None = None
    parent_id: str | None = None


class _Export(msgspec.Struct):
    bookmarks: list[_Bookmark]
    lists: list[_List] | None = None


def recognises(file: ExportFile) -> bool:
    return isinstance(file.json, dict) and "bookmarks" in file.json


def read(file: ExportFile) -> Iterator[Entry]:
    """Yield each bookmark. Its first list becomes its folder, and its other lists become tags."""
    export = file.json_as(_Export)
    lists = {each.id: each for each in export.lists or ()}
    for bookmark in export.bookmarks:
        content = bookmark.content or _Content()
        paths = [_path_of(list_id, lists) for list_id in bookmark.lists or ()]
        yield entry(
            content.url or "",
            text=content.text or "",
            title=bookmark.title or "",
            tags=[*(bookmark.tags or ()), *(name for path in paths[1:] for name in path)],
            folders=paths[0] if paths else [],
            remark=bookmark.note or "",
            saved_at=time_of(bookmark.created_at),
        )


def _path_of(list_id: str | None, lists: dict[str, _List]) -> list[str]:
    """Return the names of a list and its parents, outermost first. A loop of parents is followed only once."""
    names: dict[str, str] = {}
    while list_id in lists and list_id not in names:
        names[list_id] = lists[list_id].name or ""
        list_id = lists[list_id].parent_id
    return list(reversed(names.values()))

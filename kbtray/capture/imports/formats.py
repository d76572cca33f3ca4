"""The exports that can be read, told apart by their name or content."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import msgspec

from kbtray.capture.files.readers import delimited
from kbtray.capture.files.readers.plain import HTML, text_of
from kbtray.capture.imports import shortcuts
from kbtray.capture.imports.bookmarks import read_bookmarks
from kbtray.capture.imports.entries import Entry, Skipped, entry, time_of
from kbtray.capture.imports.link_lists import read_link_list
from kbtray.capture.imports.tables import find_header, read_table
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_FILE, check_unpacked_size
from kbtray.vault.loose_front_matter import says_private

Entries = Iterable[Entry]
# A list of links may also start with a bracket, as in <https://example.com> or [A title](https://example.com).
_HTML_START = re.compile(r"(?is)\s*(?:<!--.*?-->\s*)*+<(?!https?://|www\.)")
_JSON_START = re.compile(r"\s*(?:\{|\[\s*(?:\{|\]?\s*$))")
_PART_OF_EXPORT = re.compile(r"(?i)(?!\._).*\.(?:csv|html?)|metadata.*\.json")


def read_export(data: bytes, name: str) -> list[Entry]:
    entries = list(_read_archive(data, name) if data.startswith(b"PK\x03\x04") else _read_file(data, name))
    if all(isinstance(each, Skipped) for each in entries):
        raise KbtrayError(
            tr(
                "No links were found in {file}. kbtray reads browser bookmarks (HTML), lists of links, "
                "and exports from Pocket, Instapaper, Raindrop, Omnivore and Karakeep.",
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
        for each in _read_file(content, part_name):
            yield replace(each, part=part_name) if isinstance(each, Skipped) else each


def _read_file(data: bytes, name: str) -> Entries:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".webloc":
        return shortcuts.read_mac_shortcut(data, name)
    text = text_of(data)
    if suffix in HTML or _HTML_START.match(text):
        return read_bookmarks(text)
    if suffix == ".json" or _JSON_START.match(text):
        return _read_json(text, name)
    if shortcuts.SECTION.search(text):
        return shortcuts.read_shortcut(text, name)
    entries = _read_rows(text, name)
    return map(_as_private, entries) if says_private(text) else entries


def _as_private(each: Entry) -> Entry:
    return each if isinstance(each, Skipped) else msgspec.structs.replace(each, is_private=True)


def _read_rows(text: str, name: str) -> Entries:
    """Reads a table by the names of its columns, and anything without them as a list of links."""
    table = delimited.split_table(text)
    header = find_header(table)
    if header and len(header.cells) > 1:
        return read_table(table, header)
    # An address may hold commas, so they divide a line only in a CSV file where most lines have them.
    divided = sum(len(row.cells) > 1 for row in table.rows)
    if not header and name.lower().endswith(delimited.SUFFIXES) and divided > len(table.rows) / 2:
        return read_link_list(_lines_of(table), name)
    lines = dict(enumerate(text.split("\n"), 1))
    if header:
        del lines[header.line]
    return read_link_list(lines.items(), name)


def _lines_of(table: delimited.DelimitedTable) -> Iterator[tuple[int, str]]:
    """Each line with tabs between its cells. Two stray quotation marks may have made one cell of several rows."""
    for row in table.rows:
        first, *others = "\t".join(row.cells).split("\n")
        yield from enumerate([first, *(line.replace(table.separator, "\t") for line in others)], row.line)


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

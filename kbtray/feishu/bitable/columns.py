"""This module finds the column that holds each field, and converts values to and from Feishu's cells."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from kbtray.core.i18n import current_language
from kbtray.feishu.bitable.values import Values, tidy_date, tidy_tags, tidy_text

TEXT, MULTI_SELECT, DATE, CHECKBOX, URL = 1, 4, 5, 7, 15
MARK = "mark"
# Each field has its acceptable column types, best first, and then its English and its Chinese name.
WANTED = {
    "title": ((TEXT,), "Title", "标题"),
    "link": ((URL, TEXT), "Link", "链接"),
    "summary": ((TEXT,), "Summary", "摘要"),
    "tags": ((MULTI_SELECT,), "Tags", "标签"),
    "remark": ((TEXT,), "Remark", "备注"),
    "read": ((CHECKBOX,), "Read", "已读"),
    "date": ((DATE,), "Date", "日期"),
    MARK: ((TEXT,), "kbtray", "kbtray"),
}
_LOOKUP, _FORMULA, _FIRST_AUTOMATIC = 19, 20, 1001
_SUFFIX = " (kbtray"


class Column(msgspec.Struct, frozen=True):
    """A Column is one field of a table, as Feishu describes it."""

    id: str = msgspec.field(name="field_id")
    name: str = msgspec.field(name="field_name")
    type: int

    @property
    def is_filled_by_hand(self) -> bool:
        return self.type not in (_LOOKUP, _FORMULA) and self.type < _FIRST_AUTOMATIC


Columns = dict[str, Column]


def recognise(present: Sequence[Column], known: Columns) -> Columns:
    """Return the column of each field that has one.

    A `known` column is found by its id, so the user may rename it. Others are found by name, in either language.
    Failing that, the first column is the title.
    """
    fitting = {field: [c for c in present if c.type in WANTED[field][0]] for field in WANTED}
    found = {field: c for field in known for c in fitting[field] if c.id == known[field].id}
    for field, (_, *names) in WANTED.items():
        for column in fitting[field]:
            is_named = column.name.partition(_SUFFIX)[0].strip().lower() in map(str.lower, names)
            if is_named and column not in found.values():
                found.setdefault(field, column)
    if present and present[0].type == TEXT and present[0] not in found.values():
        found.setdefault("title", present[0])
    return found


def definition(field: str, present: Iterable[Column] = ()) -> dict[str, object]:
    """Return the request that creates a field's column, under a name that no `present` column has."""
    types, english, chinese = WANTED[field]
    name, taken = chinese if current_language() == "zh" else english, {column.name for column in present}
    numbered = (f"{name}{_SUFFIX} {number})" for number in itertools.count(2))
    names = itertools.chain([name, f"{name}{_SUFFIX})"], numbered)
    return {"field_name": next(name for name in names if name not in taken), "type": types[0]}


def read_cells(columns: Columns, cells: Mapping[str, Any]) -> tuple[Values, str]:
    """Return a row's values and its mark."""
    cell = {field: cells.get(column.name) for field, column in columns.items()}
    link = cell["link"]
    values = Values(
        title=_text(cell["title"]),
        link=_text((link.get("link") or link.get("text")) if isinstance(link, dict) else link),
        summary=_text(cell["summary"]),
        tags=tidy_tags(cell["tags"] or ()),
        remark=_text(cell["remark"]),
        read=bool(cell["read"]),
        date=tidy_date((cell["date"] or 0) // 1000),
    )
    return values, _text(cell[MARK])


def write_cells(columns: Columns, before: Values, after: Values, mark: str) -> dict[str, object]:
    """Return the cells to send: the mark, and only the values that differ, so that other edits are not overwritten."""
    cells: dict[str, object] = {columns[MARK].name: mark}
    for field, value in msgspec.structs.asdict(after).items():
        if value != getattr(before, field):
            cells[columns[field].name] = _written(columns[field].type, value)
    return cells


def _written(kind: int, value: Any) -> object:
    if kind == CHECKBOX:
        return value
    if not value:
        return None
    if kind == URL:
        return {"text": value, "link": value}
    return value * 1000 if kind == DATE else value


def _text(cell: Any) -> str:
    return tidy_text("".join(map(_segment, cell)) if isinstance(cell, list) else cell or "")


def _segment(segment: Mapping[str, str]) -> str:
    """Return one segment of a text cell. Feishu shows a pasted link as its page's title, so the address is added."""
    text, link = segment.get("text") or "", segment.get("link") or ""
    return text if not link or "://" in text or text.lower() in link.lower() else f"{text} {link} "

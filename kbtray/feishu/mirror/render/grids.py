"""This module reads sheets and Bitables into blocks, one for each row of cells."""

from collections.abc import Iterable, Iterator
from typing import Any

from kbtray.core.i18n import tr
from kbtray.feishu.api.shapes import Json, items_of, local_time, objects, part, whole_number
from kbtray.feishu.mirror.model import Block, Run
from kbtray.feishu.mirror.render.grid_replies import (
    MOST_ROWS,
    base_records,
    is_picture,
    sheet_values,
    table_of_tab,
)
from kbtray.feishu.mirror.render.replies import Replies
from kbtray.feishu.mirror.render.runs import clean

Rows = list[list[list[Run]]]
_DATE_FIELDS = (5, 1001, 1002)  # Bitable's field types for a date, the time created and the time modified


def sheet_rows(
    replies: Replies, block: Block, token: str, sheet: str, shape: Json | None = None
) -> list[Block]:
    """Return a sheet's rows, and record its merged cells on `block`. `shape` is its metadata, if already fetched."""
    shape, values = replies.part(
        f"sheet {token} {sheet}", lambda inner: sheet_values(inner, token, sheet, shape)
    )
    rows = [[_cell(value) for value in row] for row in values]
    # A sheet is mostly blank beyond its last value.
    while rows and not any(rows[-1]):
        rows.pop()
    width = max((place + 1 for row in rows for place, cell in enumerate(row) if cell), default=0)
    block.attributes["merges"] = [_merge(merge) for merge in objects(shape.get("merges"))]
    return _row_blocks(block, [row[:width] for row in rows])


def tab_rows(replies: Replies, block: Block, token: str, sheet: str) -> list[Block]:
    """Return the rows of the Bitable that a spreadsheet's tab holds."""
    base, table = replies.part(f"tab {token} {sheet}", lambda inner: table_of_tab(inner, token, sheet))
    return base_rows(replies, block, base, table) if table else []


def base_rows(replies: Replies, block: Block, token: str, table: str, view: str = "") -> list[Block]:
    """Return a row with the names of a table's fields, and then a row for each record that is not empty."""
    name = f"table {token} {table} {view}".strip()
    fields, pages = replies.part(name, lambda inner: base_records(inner, token, table, view))
    rows: Rows = [[_cell(field.get("field_name")) for field in fields]]
    for record in items_of(pages):
        values = part(record, "fields")
        row = [_cell(values.get(field.get("field_name", "")), field.get("type")) for field in fields]
        if any(row):
            rows.append(row)
    return _row_blocks(block, rows, is_cut=bool(pages[-1].get("has_more")))


def _merge(merge: Json) -> list[int]:
    """Return a merged range as its first row, its first column, its height and its width."""
    edges = ("start_row_index", "end_row_index", "start_column_index", "end_column_index")
    top, bottom, left, right = (whole_number(merge.get(edge)) for edge in edges)
    return [top, left, bottom - top + 1, right - left + 1]


def _row_blocks(block: Block, rows: Rows, *, is_cut: bool = False) -> list[Block]:
    """Return the rows as children of `block`, and note on it if some were left out."""
    if is_cut or len(rows) > MOST_ROWS + 1:
        block.problem = tr("Only the first {count} rows are mirrored.", count=MOST_ROWS)
    return [
        Block(f"{block.id}/{place}", "row", block.id, block.depth + 1, cells=row)
        for place, row in enumerate(rows[: MOST_ROWS + 1])
    ]


def _cell(value: Any, field_type: object = None) -> list[Run]:
    return [run for run in _pieces(value, field_type) if run.text]


def _pieces(value: Any, field_type: object) -> Iterator[Run]:
    match value:
        case bool():
            yield Run("☑" if value else "☐")
        case int() | float() if field_type in _DATE_FIELDS:
            yield Run(f"{local_time(value / 1000):%Y-%m-%d %H:%M}".removesuffix(" 00:00"))
        case list():
            # The segments of one text are joined directly. Options, people and files get commas between them.
            is_text = all(isinstance(item, dict) and "text" in item for item in value)
            yield from _joined(value, field_type, "" if is_text else ", ")
        case {"value": inner}:  # a formula or a lookup
            yield from _pieces(inner, value.get("type"))
        case {"link_record_ids": ids}:
            yield from _pieces(ids, None)
        case dict() if is_picture(value):
            token = clean(value.get("fileToken"))
            yield Run("\ufffc", "image" if token else "unknown", value=token)
        case dict():
            names = ("text", "name", "full_address", "link", "id")
            text = next((value[name] for name in names if value.get(name)), "")
            yield Run(clean(text), link=clean(value.get("link")))
        case float():
            yield Run(str(value).removesuffix(".0"))
        case _:
            yield Run(clean(value))


def _joined(values: Iterable[Any], field_type: object, separator: str) -> Iterator[Run]:
    for place, value in enumerate(values):
        yield Run(separator if place else "")
        yield from _pieces(value, field_type)

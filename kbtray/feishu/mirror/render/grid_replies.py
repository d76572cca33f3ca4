"""This module fetches the values of a sheet and the records of a Bitable, in replies that Feishu can bear."""

from collections.abc import Iterator
from contextlib import suppress
from string import ascii_uppercase
from typing import Any

from kbtray.feishu.api import endpoints, refusals
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.shapes import Json, Query, items_of, listed, objects, part, whole_number
from kbtray.feishu.mirror.render.replies import Replies, UnreadableError, key_of
from kbtray.feishu.portions import fitting_pages, in_portions

Values = list[list[Any]]
MOST_ROWS = 20_000
_CELLS_A_CALL = 500_000  # So many short values fill the 10 MB of a reply.
_AS_SHOWN = {"valueRenderOption": "FormattedValue", "dateTimeRenderOption": "FormattedString"}
_AS_STORED = {"valueRenderOption": "UnformattedValue"}
_ADVANCED_PERMISSIONS = 1254302


def sheet_values(replies: Replies, token: str, sheet: str, shape: Json | None) -> tuple[Json, Values]:
    """Return a sheet's metadata and its values. `shape` is that metadata, if it has been fetched already."""
    if shape is None:
        with suppress(UnreadableError):  # An older snapshot may hold the values alone.
            shape = part(replies.pages(endpoints.SHEET, token=token, sheet=sheet)[0], "sheet")
    grid = part(shape, "grid_properties")
    height, width = whole_number(grid.get("row_count")), whole_number(grid.get("column_count"))

    def read(query: Query, rows: range) -> Values:
        key = key_of(endpoints.VALUES, query, token=token, sheet=sheet)
        return _placed(
            replies.record(key, lambda client: list(_ranges(client, token, sheet, query, rows, width)))
        )

    values = read(_AS_SHOWN, range(height))
    # WORKAROUND: A formatted cell may only say that it holds a picture. The unformatted one has its token.
    if cells := [
        (y, x) for y, row in enumerate(values) for x, value in enumerate(row) if _lacks_token(value)
    ]:
        with suppress(UnreadableError):
            stored = read(_AS_STORED, range(cells[0][0], cells[-1][0] + 1))
            for y, x in cells:
                if y < len(stored) and x < len(stored[y]):
                    values[y][x] = stored[y][x] or values[y][x]
    return part(shape), values


def was_read_as_grid(replies: Replies, token: str, sheet: str) -> bool:
    """Say whether an older snapshot is being replayed, in which every kind of tab was read as a grid."""
    return replies.replays(key_of(endpoints.VALUES, _AS_SHOWN, token=token, sheet=sheet))


def table_of_tab(replies: Replies, token: str, sheet: str) -> tuple[str, str]:
    """Return the base and the table that a spreadsheet's tab holds, or empty names if Feishu does not tell."""
    tabs = objects(replies.pages(endpoints.TABS, token=token)[0].get("sheets"))
    tab = next((tab for tab in tabs if tab.get("sheetId") == sheet), {})
    base, _, table = str(part(tab, "blockInfo").get("blockToken", "")).partition("_")
    return base, table


def base_records(replies: Replies, token: str, table: str, view: str) -> tuple[list[Json], list[Json]]:
    """Return a table's fields, and the pages that hold its first MOST_ROWS records."""
    fields = items_of(replies.pages(endpoints.FIELDS, token=token, table=table))
    body, path = {"view_id": view} if view else {}, {"token": token, "table": table}
    key = key_of(endpoints.RECORDS, None, body, **path)

    def fetch(client: Client) -> list[Json]:
        pages, count = [], 0
        for page in fitting_pages(client, endpoints.RECORDS, body, **path):
            pages.append(page)
            if (count := count + len(items_of([page]))) >= MOST_ROWS:
                break
        # WORKAROUND: Under advanced permissions a search succeeds, and is empty. Asking by id tells the truth.
        if not count and (earlier := items_of(replies.earlier_pages(key))):
            asked = {"record_ids": [record.get("record_id") for record in earlier[:100]]}
            if client.call(endpoints.GET_RECORDS, None, asked, bulk=True, **path).get("forbidden_record_ids"):
                raise refusals.refusal(_ADVANCED_PERMISSIONS, 0, "")
        return pages

    return fields, replies.record(key, fetch)


def is_picture(value: object) -> bool:
    return part(value).get("type") == "embed-image"


def _lacks_token(value: Any) -> bool:
    return any(is_picture(piece) and not piece.get("fileToken") for piece in listed(value) or [value])


def _ranges(client: Client, token: str, sheet: str, query: Query, rows: range, width: int) -> Iterator[Json]:
    """Yield the replies for these rows, each with the number of rows above it. An open range stops at 100 columns."""

    def ask(cells: str) -> Json:
        data = client.call(endpoints.VALUES, query, bulk=True, token=token, sheet=cells)
        if "valueRange" not in data:  # Even a blank range has one.
            raise refusals.broken_off()
        return data

    def fetch(portion: range) -> Json:
        return {
            **ask(f"{sheet}!A{portion.start + 1}:{_letters(width)}{portion.stop}"),
            "rows_above": portion.start,
        }

    if not (rows and width):  # Feishu has not told the size.
        yield ask(sheet)
        return
    for page in in_portions(rows, max(1, _CELLS_A_CALL // width), fetch):
        yield page
        beyond = _rows_of(page)[max(0, MOST_ROWS + 1 - page["rows_above"]) :]
        if any(value not in (None, "") for row in beyond for value in row):
            return


def _placed(pages: list[Json]) -> Values:
    """Return the rows of all ranges, each in its place. A blank range comes with no rows at all."""
    values: Values = []
    for page in pages:
        values += [[] for _ in range(len(values), page.get("rows_above", 0))]
        values += _rows_of(page)
    return values


def _rows_of(page: Json) -> Values:
    return [list(listed(row)) for row in listed(part(page, "valueRange").get("values"))]


def _letters(column: int) -> str:
    """Return the name of a column, such as A for 1 and AA for 27."""
    higher, last = divmod(column - 1, len(ascii_uppercase))
    return (_letters(higher) if higher else "") + ascii_uppercase[last]

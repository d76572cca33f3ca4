"""This module reads and writes one table in Feishu.

No write is sent twice, because after a lost reply it could undo what a person has done meanwhile.
"""

import hashlib
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from kbtray.core.errors import PassingError
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints, refusals
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.shapes import Json, Query, items_of
from kbtray.feishu.bitable.columns import MARK, WANTED, Column, Columns, definition, read_cells, recognise
from kbtray.feishu.bitable.report import SyncReport
from kbtray.feishu.bitable.values import Values
from kbtray.feishu.portions import fitting_pages, in_portions

MOST_READ, MOST_CREATED = 100, 500
_NO_TABLE, _NO_ROW, _NO_COLUMN, _NO_PERMISSION = 1254041, 1254043, 1254045, 1254302


@dataclass(frozen=True)
class TableRow:
    """A TableRow is one record of the table, as it was just read."""

    id: str
    values: Values
    mark: str
    has_more: bool  # whether a column of the user's own has something in it


class RemoteTable:
    """A RemoteTable makes the API calls for one table, and counts them in the report."""

    def __init__(self, client: Client, base: str, table_id: str, report: SyncReport) -> None:
        self.columns: Columns = {}
        self.revision = 0  # what the table's revision is by now, if nobody else has written
        self._report = report
        self._client = client
        self._path = {"token": base, "table": table_id}

    def find_columns(self) -> None:
        """Find the column of each field, and create those that are missing."""
        present = self._read_columns()
        found = recognise(present, self.columns)
        for field in [field for field in WANTED if field not in found]:
            added = self._write(endpoints.CREATE_FIELD, definition(field, present))["field"]
            found[field] = msgspec.convert(added, Column)
        self.columns = found

    def scan(self, *, exactly: bool) -> list[TableRow]:
        """Return all rows.

        Feishu's pages go by offset, so a deletion meanwhile can hide a row. With `exactly`, a table that has changed
        while its pages were read raises PassingError.
        """
        names = [column.name for column in self.columns.values()]
        pages = self._pages(endpoints.RECORDS, {"field_names": names})
        if exactly and items_of(pages[:-1]) and self.read_revision() != self.revision:
            raise changed_meanwhile()
        return list({item["record_id"]: self._row(item) for item in items_of(pages)}.values())

    def get(self, row_ids: Sequence[str]) -> dict[str, TableRow | None]:
        """Return these rows by id, with None for each that has certainly been deleted."""

        def fetch(places: range) -> Json:
            return self._call(endpoints.GET_RECORDS, {"record_ids": [row_ids[place] for place in places]})

        replies = list(in_portions(range(len(row_ids)), MOST_READ, fetch))
        if any(reply.get("forbidden_record_ids") for reply in replies):
            raise refusals.refusal(_NO_PERMISSION, 0, "")
        # Cells come by name and empty ones are left out, so a column renamed just now would look emptied.
        present = self._read_columns()
        own = [c.name for c in present if c.is_filled_by_hand and c not in self.columns.values()]
        rows: dict[str, TableRow | None] = {}
        for reply in replies:
            rows |= dict.fromkeys(reply.get("absent_record_ids") or ())
            rows |= {item["record_id"]: self._row(item, own) for item in reply.get("records") or ()}
        if not (set(self.columns.values()) <= set(present) and rows.keys() >= set(row_ids)):
            raise changed_meanwhile()
        return rows

    def create(self, rows: Sequence[Mapping[str, object]]) -> dict[str, str]:
        """Create rows, and return their ids by mark. The marks make up the token by which Feishu spots a repeat."""
        marks = "".join(str(cells[self.columns[MARK].name]) for cells in rows)
        token = uuid.UUID(bytes=hashlib.sha256(marks.encode()).digest()[:16], version=4)
        body = {"records": [{"fields": cells} for cells in rows]}
        reply = self._write(endpoints.CREATE_RECORDS, body, {"client_token": str(token)})
        return {row.mark: row.id for row in map(self._row, reply.get("records") or ())}

    def update(self, rows: Mapping[str, Mapping[str, object]]) -> None:
        records = [{"record_id": key, "fields": cells} for key, cells in rows.items()]
        self._write(endpoints.UPDATE_RECORDS, {"records": records})

    def delete(self, row_ids: Sequence[str]) -> None:
        self._write(endpoints.DELETE_RECORDS, {"records": row_ids})

    def _row(self, item: Json, own_columns: Sequence[str] = ()) -> TableRow:
        cells = item.get("fields") or {}
        return TableRow(item["record_id"], *read_cells(self.columns, cells), any(map(cells.get, own_columns)))

    def read_revision(self) -> int:
        for table in items_of(self._pages(endpoints.TABLES)):
            if table["table_id"] == self._path["table"]:
                return int(table["revision"])
        raise refusals.refusal(_NO_TABLE, 0, "")

    def _read_columns(self) -> list[Column]:
        return msgspec.convert(items_of(self._pages(endpoints.FIELDS)), list[Column])

    def _pages(self, endpoint: Endpoint, body: Json | None = None) -> list[Json]:
        pages = []
        for page in fitting_pages(self._client, endpoint, body, **self._path):
            self._report.calls += 1
            pages.append(page)
        return pages

    def _call(self, endpoint: Endpoint, body: Json, query: Query | None = None) -> Json:
        self._report.calls += 1
        return self._client.call(endpoint, query, body, bulk=True, **self._path)

    def _write(self, endpoint: Endpoint, body: Json, query: Query | None = None) -> Json:
        try:
            reply = self._call(endpoint, body, query)
        except refusals.RefusalError as error:
            if error.number in (_NO_ROW, _NO_COLUMN):
                raise changed_meanwhile() from None
            raise
        self.revision += 1
        return reply


def changed_meanwhile() -> PassingError:
    return PassingError(tr("The table changed while it was being read. kbtray will try again."))

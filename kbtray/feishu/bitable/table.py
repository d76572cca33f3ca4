"""One table in Feishu. No write is sent twice: after a lost reply it could undo what a person did meanwhile."""

import hashlib
import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from kbtray.errors import PassingError
from kbtray.feishu import refusals
from kbtray.feishu.bitable.columns import MARK, WANTED, Column, Columns, definition, read_cells, recognise
from kbtray.feishu.bitable.report import Report
from kbtray.feishu.bitable.values import Values
from kbtray.feishu.client import Client, Json, Query
from kbtray.feishu.endpoints import Endpoint
from kbtray.i18n import tr

TABLES = "/bitable/v1/apps/{base}/tables"
_FIELDS, _RECORDS = TABLES + "/{table}/fields", TABLES + "/{table}/records"
LIST_TABLES = Endpoint("GET", TABLES, ((20, 1),), page_size=100)
_LIST_FIELDS = Endpoint("GET", _FIELDS, ((20, 1),), page_size=100)
_ADD_FIELD = Endpoint("POST", _FIELDS, ((10, 1),), repeatable=False)
_SEARCH = Endpoint("POST", f"{_RECORDS}/search", ((20, 1),), page_size=500)
_GET = Endpoint("POST", f"{_RECORDS}/batch_get", ((20, 1),))
_CREATE = Endpoint("POST", f"{_RECORDS}/batch_create", ((50, 1),), repeatable=False)
_UPDATE = Endpoint("POST", f"{_RECORDS}/batch_update", ((50, 1),), repeatable=False)
_DELETE = Endpoint("POST", f"{_RECORDS}/batch_delete", ((50, 1),), repeatable=False)

MOST_READ, MOST_CREATED = 100, 500
_NO_TABLE, _NO_ROW, _NO_COLUMN, _NO_PERMISSION = 1254041, 1254043, 1254045, 1254302


@dataclass(frozen=True)
class Row:
    id: str
    values: Values
    mark: str
    has_more: bool  # something in a column of the user's own


class Table:
    def __init__(self, client: Client, base: str, table_id: str, report: Report) -> None:
        self.columns: Columns = {}
        self.revision = 0  # what it must be by now, if nobody else has written
        self._report = report
        self._client = client
        self._path = {"base": base, "table": table_id}

    def probe(self) -> None:
        self.revision = self._read_revision()

    def find_columns(self) -> None:
        """Adds those that are missing."""
        present = self._read_columns()
        found = recognise(present, self.columns)
        for field in [field for field in WANTED if field not in found]:
            added = self._write(_ADD_FIELD, definition(field, present))["field"]
            found[field] = msgspec.convert(added, Column)
        self.columns = found

    def scan(self, *, exactly: bool) -> list[Row]:
        """Pages go by offset, so a deletion meanwhile can hide a row. `exactly` rules that out."""
        names = [column.name for column in self.columns.values()]
        items = self._list(_SEARCH, {"field_names": names})
        if exactly and len(items) >= _SEARCH.page_size and self._read_revision() != self.revision:
            raise changed_meanwhile()
        return list({item["record_id"]: self._row(item) for item in items}.values())

    def get(self, row_ids: Collection[str]) -> dict[str, Row | None]:
        """None for a row that has certainly been deleted."""
        reply = self._call(_GET, {"record_ids": list(row_ids)})
        if reply.get("forbidden_record_ids"):
            raise refusals.refusal(_NO_PERMISSION, 0, "")
        # Cells come by name and empty ones are left out, so a column renamed just now would look emptied.
        present = self._read_columns()
        own = [c.name for c in present if c.is_filled_by_hand and c not in self.columns.values()]
        rows: dict[str, Row | None] = dict.fromkeys(reply.get("absent_record_ids") or ())
        rows |= {item["record_id"]: self._row(item, own) for item in reply.get("records") or ()}
        if not (set(self.columns.values()) <= set(present) and rows.keys() >= set(row_ids)):
            raise changed_meanwhile()
        return rows

    def create(self, rows: Sequence[Mapping[str, object]]) -> dict[str, str]:
        """The new rows' ids, by mark. The same marks give the same token, so Feishu can spot a repeat."""
        marks = "".join(str(cells[self.columns[MARK].name]) for cells in rows)
        token = uuid.UUID(bytes=hashlib.sha256(marks.encode()).digest()[:16], version=4)
        body = {"records": [{"fields": cells} for cells in rows]}
        reply = self._write(_CREATE, body, {"client_token": str(token)})
        return {row.mark: row.id for row in map(self._row, reply.get("records") or ())}

    def update(self, rows: Mapping[str, Mapping[str, object]]) -> None:
        self._write(
            _UPDATE, {"records": [{"record_id": key, "fields": cells} for key, cells in rows.items()]}
        )

    def delete(self, row_ids: Sequence[str]) -> None:
        self._write(_DELETE, {"records": row_ids})

    def _row(self, item: Json, own_columns: Sequence[str] = ()) -> Row:
        cells = item.get("fields") or {}
        return Row(item["record_id"], *read_cells(self.columns, cells), any(map(cells.get, own_columns)))

    def _read_revision(self) -> int:
        for table in self._list(LIST_TABLES):
            if table["table_id"] == self._path["table"]:
                return int(table["revision"])
        raise refusals.refusal(_NO_TABLE, 0, "")

    def _read_columns(self) -> list[Column]:
        return msgspec.convert(self._list(_LIST_FIELDS), list[Column])

    def _list(self, endpoint: Endpoint, body: Json | None = None) -> list[Any]:
        items: list[Any] = []
        for page in self._client.pages(endpoint, None, body, bulk=True, **self._path):
            self._report.calls += 1
            items += page.get("items") or ()
        return items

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

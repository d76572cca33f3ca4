"""Bitable: bases, tables, fields, records and sharing.

    bitable = Bitable(fake)                       # adds the routes; add READ or WRITE to fake.scopes
    base = bitable.base("Plans")                  # base.token, base.url; shared=False hides it from the app
    table = base.table("Tasks", {"Name": TEXT, "Done": CHECKBOX})
    record_id = table.add({"Name": "写周报"})      # add, edit, delete and rows() are a person at the web page

Values are given as the API takes them, by field name. The four switches of `Bitable` are points that the
documentation leaves open. `base.hides_rows` is advanced permissions, under which a search is empty.
`base.is_read_only` refuses writes, `base.owner` cannot be shared with, and nor can `bitable.strangers`.
"""

import json
import uuid
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

from .routing import ApiError, Route, paginate, require

TEXT, NUMBER, SELECT, MULTI_SELECT, DATE, CHECKBOX, PERSON, URL = 1, 2, 3, 4, 5, 7, 11, 15
ATTACHMENT, RECORD_LINK, LOOKUP, FORMULA, CREATED, MODIFIED = 17, 18, 19, 20, 1001, 1002
WRITE = ("bitable:app",)
READ = ("bitable:app:readonly", *WRITE)
_PRIMARY_TYPES = (1, 2, 5, 13, 15, 20, 22)
_LONGEST_TEXT, _LARGEST_CELL = 100_000, 196_608  # characters, bytes
_FITS = {
    TEXT: lambda value: isinstance(value, str),
    NUMBER: lambda value: type(value) in (int, float),
    SELECT: lambda value: isinstance(value, str),
    MULTI_SELECT: lambda value: isinstance(value, list) and all(isinstance(v, str) and v for v in value),
    DATE: lambda value: type(value) is int,
    CHECKBOX: lambda value: isinstance(value, bool),
    URL: lambda value: isinstance(value, dict) and bool(value.get("link")),
    **dict.fromkeys((PERSON, ATTACHMENT, RECORD_LINK), lambda value: isinstance(value, list)),
}


def refused(code):
    return ApiError(code, "refused", 200)


@dataclass
class Field:
    id: str
    name: str
    type: int


@dataclass
class Record:
    id: str
    cells: dict  # by field id
    created: int
    modified: int


class Table:
    def __init__(self, fake, name):
        self._fake = fake
        self.id, self.name, self.revision = fake.new_id("tbl")[:16], name, 0
        self.fields, self.records = [], {}
        self.most_rows = 20_000
        self.person_raises_revision = True

    def add_field(self, name, kind):
        if self.field(name):
            raise refused(1254014)
        self.fields.append(Field(self._fake.new_id("fld")[:10], name, kind))
        self.revision += 1
        return self.fields[-1]

    def field(self, name):
        return next((field for field in self.fields if field.name == name), None)

    def add(self, values):
        with self._fake.lock:
            self.revision += self.person_raises_revision
            return self.insert(self.cells_of(values)).id

    def edit(self, record_id, values):
        with self._fake.lock:
            self.revision += self.person_raises_revision
            self.change(self.records[record_id], self.cells_of(values))

    def delete(self, record_id):
        with self._fake.lock:
            self.revision += self.person_raises_revision
            del self.records[record_id]

    def rows(self):
        """{record id: {field name: value}}, without the empty cells."""
        with self._fake.lock:
            return {record.id: self.values_of(record) for record in self.records.values()}

    def values_of(self, record):
        return {field.name: record.cells[field.id] for field in self.fields if field.id in record.cells}

    def cells_of(self, values):
        if unknown := [name for name in values if not self.field(name)]:
            raise ApiError(1254045, f"FieldNameNotFound: {unknown[0]}", 200)
        return {self.field(name).id: value for name, value in values.items()}

    def insert(self, cells):
        now = self._fake.now_ms() // 1000 * 1000
        record = Record(self._fake.new_id("rec")[:14], {}, now, now)
        self.records[record.id] = self.change(record, cells)
        return record

    def change(self, record, cells):
        merged = record.cells | cells
        record.cells = {key: value for key, value in merged.items() if value not in (None, "", [])}
        record.modified = self._fake.now_ms() // 1000 * 1000
        return record


class Base:
    def __init__(self, fake, name, shared):
        self._fake = fake
        self.token, self.name, self.shared = fake.new_id("Bas")[:27], name, shared
        self.url = f"https://tenant.feishu.cn/base/{self.token}"
        self.tables, self.members = {}, []
        self.hides_rows = self.is_read_only = False
        self.owner = None

    def table(self, name, fields):
        table = Table(self._fake, name)
        for field_name, kind in fields.items():
            table.add_field(field_name, kind)
        self.tables[table.id] = table
        return table


class Bitable:
    def __init__(self, fake):
        self._fake = fake
        self.bases = {}
        self.remembers_client_tokens = True
        self.replay_code = 0  # Or 1254608, or 1255006: what a repeated client_token gets.
        self.reverses_replies = False  # Whether a batch's records come back in another order.
        self.splits_text = False  # Whether a text comes back in several segments.
        self.largest_reply = 10 * 2**20  # bytes of records; Feishu does not say how many
        self.strangers = set()
        self._replies = {}
        fake.routes.extend(self._routes())

    def base(self, name="多维表格", *, shared=True):
        base = Base(self._fake, name, shared)
        self.bases[base.token] = base
        return base

    def _routes(self):
        apps = "/open-apis/bitable/v1/apps"
        tables = f"{apps}/:app/tables"
        fields, records = f"{tables}/:table/fields", f"{tables}/:table/records"
        read, write, define = (READ, ((20, 1),)), (WRITE, ((50, 1),)), (WRITE, ((10, 1),))
        members = "/open-apis/drive/v1/permissions/:app/members"
        return [
            Route("create_base", "POST", apps, self._create_base, WRITE, ((20, 60),)),
            Route("share_base", "POST", members, self._share, WRITE, ((100, 60),)),
            Route("list_tables", "GET", tables, self._list_tables, *read),
            Route("create_table", "POST", tables, self._create_table, *define),
            Route("delete_table", "DELETE", f"{tables}/:table", self._delete_table, *define),
            Route("list_fields", "GET", fields, self._list_fields, *read),
            Route("create_field", "POST", fields, partial(self._once, self._create_field), *define),
            Route("list_records", "POST", f"{records}/search", self._search, *read),
            Route("get_records", "POST", f"{records}/batch_get", self._get, *read),
            Route("create_records", "POST", f"{records}/batch_create", partial(self._once, self._add), *write),
            Route("update_records", "POST", f"{records}/batch_update", partial(self._once, self._set), *write),
            Route("delete_records", "POST", f"{records}/batch_delete", self._delete, *write),
        ]  # fmt: skip

    def _base(self, app, *, to_write=False):
        if app not in self.bases:
            raise refused(1254040)
        if not self.bases[app].shared or (to_write and self.bases[app].is_read_only):
            raise ApiError(91403, "Forbidden", 403)
        return self.bases[app]

    def _table(self, app, table, *, to_write=False):
        if table not in self._base(app, to_write=to_write).tables:
            raise refused(1254041)
        return self.bases[app].tables[table]

    def _once(self, write, _, request, app, table):
        if (token := request.query.get("client_token")) is not None and not _is_uuid4(token):
            raise refused(1254037)
        if token in self._replies and self.remembers_client_tokens:
            if self.replay_code:
                raise refused(self.replay_code)
            return self._replies[token]
        reply = write(self._table(app, table, to_write=True), request.json)
        if token:
            self._replies[token] = reply
        return reply

    def _create_base(self, _, request):
        base = self.base(request.json.get("name", ""))
        table = base.table("数据表", {"文本": TEXT})
        for _ in range(10):
            table.add({})
        return {"app": {"app_token": base.token, "url": base.url, "default_table_id": table.id}}

    def _share(self, _, request, app):
        request.choice("type", "bitable", required=True)
        member = request.json
        require(member.get("member_type") in ("openchat", "openid", "email"), "member_type")
        require(member.get("perm") in ("view", "edit", "full_access") and member.get("member_id"), "perm")
        base = self._base(app, to_write=True)
        if member["member_id"] in self.strangers:
            raise ApiError(1063001, "Invalid parameter")
        if member["member_id"] == base.owner:
            raise ApiError(1063003, "Invalid operation")
        base.members.append(member)
        return {"member": member}

    def _list_tables(self, fake, request, app):
        def item(table):
            return {"table_id": table.id, "name": table.name, "revision": table.revision}

        return paginate(fake, request, list(self._base(app).tables.values()), item, largest=100)

    def _create_table(self, _, request, app):
        wanted, base = request.json.get("table", {}), self._base(app, to_write=True)
        fields = {field["field_name"]: field["type"] for field in wanted.get("fields", ())} or {"文本": TEXT}
        require(wanted.get("name") and next(iter(fields.values())) in _PRIMARY_TYPES, "table")
        if wanted["name"] in map(attrgetter("name"), base.tables.values()):
            raise refused(1254013)
        table = base.table(wanted["name"], fields)
        return {"table_id": table.id, "field_id_list": [field.id for field in table.fields]}

    def _delete_table(self, _, request, app, table):
        require(len(self._base(app).tables) > 1, "a base keeps its last table")
        del self.bases[app].tables[self._table(app, table, to_write=True).id]
        return {}

    def _list_fields(self, fake, request, app, table):
        table = self._table(app, table)
        return paginate(fake, request, table.fields, partial(_field_item, table), largest=100)

    def _create_field(self, table, body):
        require(body.get("field_name") and body.get("type"), "field")
        return {"field": _field_item(table, table.add_field(body["field_name"], body["type"]))}

    def _search(self, fake, request, app, table):
        table, body, size = self._table(app, table), request.json, request.number("page_size", 20)
        require(1 <= size <= 500, "page_size")
        require(not body.get("filter") and not body.get("sort"), "this fake neither filters nor sorts")
        table.cells_of(dict.fromkeys(body.get("field_names") or ()))
        records = [] if self.bases[app].hides_rows else list(table.records.values())
        # The token is an offset, so a deletion between two pages makes the listing skip a row.
        start, _, serial = request.query.get("page_token", "0").partition("+")
        require(start.isdecimal(), "page_token")
        empty = request.fault == "empty_page" or (fake.quirks.empty_pages and not serial)
        end = int(start) + (0 if empty else size)
        items = self._items(table, records[int(start) : end], body)
        data = {"items": items, "total": len(records), "has_more": empty or end < len(records)}
        if data["has_more"]:
            data["page_token"] = f"{end}+{fake.new_id('') if empty else ''}"
        return data

    def _get(self, _, request, app, table):
        table, ids = self._table(app, table), request.json.get("record_ids", [])
        require(1 <= len(ids) <= 100, "record_ids")
        found = [each for each in ids if each in table.records]
        shown, hidden = ([], found) if self.bases[app].hides_rows else (found, [])
        return {
            "records": self._items(table, [table.records[each] for each in shown], request.json),
            "absent_record_ids": [each for each in ids if each not in found],
            "forbidden_record_ids": hidden,
        }

    def _add(self, table, body):
        rows = [_checked(table, record["fields"]) for record in _batch(body, 1000)]
        if len(table.records) + len(rows) > table.most_rows:
            raise refused(1254103)
        return self._written(table, [table.insert(cells) for cells in rows])

    def _set(self, table, body):
        rows = [(each["record_id"], _checked(table, each["fields"])) for each in _batch(body, 1000)]
        if any(record_id not in table.records for record_id, _ in rows):
            raise refused(1254043)
        return self._written(table, [table.change(table.records[each], cells) for each, cells in rows])

    def _delete(self, _, request, app, table):
        table, ids = self._table(app, table, to_write=True), _batch(request.json, 500)
        if any(record_id not in table.records for record_id in ids):
            raise refused(1254043)
        table.records = {key: record for key, record in table.records.items() if key not in ids}
        table.revision += 1
        return {"records": [{"record_id": record_id, "deleted": True} for record_id in ids]}

    def _written(self, table, records):
        table.revision += 1
        items = [{"record_id": record.id, "fields": table.values_of(record)} for record in records]
        return {"records": items[::-1] if self.reverses_replies else items}

    def _items(self, table, records, body):
        items = [self._item(table, record, body) for record in records]
        if _size(json.dumps(items, ensure_ascii=False)) > self.largest_reply:
            raise refused(1254030)
        return items

    def _item(self, table, record, body):
        names = body.get("field_names")
        fields = {
            field.name: self._as_read(field.type, record.cells[field.id])
            for field in table.fields
            if field.id in record.cells and (not names or field.name in names)
        }
        times = {"created_time": record.created, "last_modified_time": record.modified}
        return {"record_id": record.id, "fields": fields, **(times if body.get("automatic_fields") else {})}

    def _as_read(self, kind, value):
        if kind == TEXT and isinstance(value, str):
            parts = value.splitlines(keepends=True) if self.splits_text else [value]
            return [{"type": "text", "text": part} for part in parts]
        if kind == URL:
            return {**value, "type": "url"}
        return {"link_record_ids": value} if kind == RECORD_LINK else value


def _field_item(table, field):
    is_primary = field is table.fields[0]
    names = {"field_id": field.id, "field_name": field.name}
    return {**names, "type": field.type, "property": None, "is_primary": is_primary}


def _batch(body, most):
    require(1 <= len(body.get("records") or ()) <= most, "records")
    return body["records"]


def _checked(table, values):
    cells = table.cells_of(values)
    for name, value in values.items():
        kind = table.field(name).type
        if value is not None and not (kind in _FITS and _FITS[kind](value)):
            raise refused(1254060 + min(kind - 1, 9))
        if kind == TEXT and value and (len(value) > _LONGEST_TEXT or _size(value) > _LARGEST_CELL):
            raise refused(1254130)
    return cells


def _size(text):
    return len(text.encode(errors="replace"))


def _is_uuid4(token):
    try:
        return uuid.UUID(token).version == 4
    except ValueError:
        return False

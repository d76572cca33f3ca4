"""This module holds the job that makes or adopts a table, and shares it. A base is Feishu's file of tables."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import Client, client_of
from kbtray.feishu.api.refusals import GoneError, RefusalError
from kbtray.feishu.bitable.columns import CHECKBOX, WANTED, definition
from kbtray.feishu.bitable.feature import BITABLE
from kbtray.feishu.bitable.job_kinds import ConnectOrder
from kbtray.feishu.bitable.report import SHARE_WARNINGS
from kbtray.jobs.state import StateKey
from kbtray.settings.bitable import table_in

_MEMBER_TYPES = {"email": r"[^@\s]+@[^@\s]+", "openchat": r"oc_\w+", "openid": r"ou_\w+"}
_UNKNOWN_MEMBER, _DECLINED = 1063001, 1063003
_LAG_SECONDS = (1, 2, 4)  # WORKAROUND: Feishu may not find a base just after making it.


class _NewBase(msgspec.Struct, frozen=True):
    """This is a base that has been made in Feishu, and still lacks kbtray's table."""

    app_id: str = ""
    app_token: str = ""
    default_table_id: str = ""
    url: str = ""


_UNFINISHED = StateKey("bitable_unfinished_base", _NewBase, _NewBase())


def connect(context: Context, _: str, order: ConnectOrder) -> None:
    """Adopt the table at `url` or make a new one, then let these people and groups edit it."""
    client, url = client_of(context), order.url
    typed_members = [(member, _member_type(member)) for member in order.members]
    if url or order.is_new:
        url = _adopt(client, url) if url else _create(context, client)
    base, _ = table_in(url or context.settings.bitable.url)
    warnings = [_share(client, base, member, kind) for member, kind in typed_members]
    context.state.set(SHARE_WARNINGS, list(filter(None, warnings)))
    if url:
        context.settings_file.set({"bitable.url": url, BITABLE.switch: True})
        context.state.reset(_UNFINISHED)


def _share(client: Client, base: str, member: str, kind: str) -> str:
    """Let a person or group edit the base. Return a warning if Feishu declines, as it does for the base's owner."""
    body = {"member_type": kind, "member_id": member, "perm": "edit"}
    try:
        client.call(endpoints.SHARE_BASE, {"type": "bitable"}, body, bulk=True, token=base)
    except RefusalError as error:
        if error.number == _UNKNOWN_MEMBER:
            raise RefusalError(f"{member}: {error}", error.number, error.status) from None
        if error.number != _DECLINED:
            raise
        return f"{member}: {error}"
    return ""


def _member_type(member: str) -> str:
    for kind, pattern in _MEMBER_TYPES.items():
        if re.fullmatch(pattern, member):
            return kind
    raise KbtrayError(
        tr("{member} is not an email address, a group's id (oc_…) or a user's id (ou_…).", member=member)
    )


def _create(context: Context, client: Client) -> str:
    """Make a base with kbtray's table, and return its link. A second attempt uses the base that the first one made."""
    app_id = context.settings.feishu.app_id
    made = context.state.get(_UNFINISHED)
    if not made.app_token or made.app_id != app_id:
        reply = client.call(endpoints.CREATE_BASE, body={"name": "kbtray"}, bulk=True)["app"]
        made = _NewBase(app_id, reply["app_token"], reply["default_table_id"], reply["url"])
        context.state.set(_UNFINISHED, made)
    base, blank_table = made.app_token, made.default_table_id
    for seconds in _LAG_SECONDS:
        with suppress(GoneError):
            tables = _table_ids(client, base)
            break
        client.clock.sleep(seconds)
    else:
        context.state.reset(_UNFINISHED)
        tables = _table_ids(client, base)
    if not (table := next((each for each in tables if each != blank_table), "")):
        # A checkbox is known to work only when added by itself, so the first sync adds the rest.
        fields = [definition(field) for field in WANTED]
        fields = fields[: [field["type"] for field in fields].index(CHECKBOX)]
        body = {"table": {"name": tr("Reading list"), "fields": fields}}
        table = client.call(endpoints.CREATE_TABLE, body=body, bulk=True, token=base)["table_id"]
    with suppress(KbtrayError):  # The blank table that came with the base does no harm if it stays.
        client.call(endpoints.DELETE_TABLE, bulk=True, token=base, table=blank_table)
    return _link(made.url, base, table)


def _adopt(client: Client, url: str) -> str:
    """Return the link to store for an existing table, given its address in a base or in a wiki."""
    base, table = table_in(url)
    if node_token := table_in(url, "wiki")[0]:
        node = client.call(endpoints.NODE, {"token": node_token}, bulk=True)["node"]
        base = node["obj_token"] if node["obj_type"] == "bitable" else ""
    if not base:
        raise KbtrayError(tr("This is not the link of a Bitable. Open the table and copy its address."))
    tables = [each for each in _table_ids(client, base) if table in ("", each)]
    if len(tables) != 1:
        raise KbtrayError(
            tr("This link does not name one table of the base. Open the table and copy its address.")
        )
    return _link(url, base, tables[0])


def _table_ids(client: Client, base: str) -> list[str]:
    return [table["table_id"] for table in client.items(endpoints.TABLES, bulk=True, token=base)]


def _link(site: str, base: str, table: str) -> str:
    return urlsplit(site)._replace(path=f"/base/{base}", query=f"table={table}", fragment="").geturl()

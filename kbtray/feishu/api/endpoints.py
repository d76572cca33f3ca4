"""This module lists every endpoint that kbtray calls. Each is named once, because the throttle counts by endpoint."""

from dataclasses import dataclass

Limits = tuple[tuple[int, float], ...]  # Feishu's own ceilings, as (calls, seconds)


@dataclass(frozen=True)
class Endpoint:
    """An Endpoint describes one operation of Feishu's API, and how often it may be called."""

    method: str
    path: str  # below /open-apis, with {names} for its variable parts
    limits: Limits
    scope: str  # the narrowest permission that allows it
    page_size: int = 0  # the largest, if it is paged
    repeatable: bool = True  # whether it may be sent again when its reply was lost
    is_file: bool = False  # whether it answers with a file, and not with JSON
    is_counted: bool = True  # whether Feishu counts it against the monthly quota


_FAST: Limits = ((50, 1), (1000, 60))
_SLOW: Limits = ((100, 60),)
_DOCX: Limits = ((5, 1),)
_DOWNLOADS: Limits = ((5, 1), (10_000, 86_400))
_BASE: Limits = ((20, 1),)
_SCHEMA: Limits = ((10, 1),)
_ROWS: Limits = ((50, 1),)

_READ_MESSAGES, _READ_DOCX, _READ_WIKI = "im:message:readonly", "docx:document:readonly", "wiki:wiki:readonly"
_READ_SHEETS, _READ_BASE, _EDIT_BASE = "sheets:spreadsheet:readonly", "bitable:app:readonly", "bitable:app"
_SEND = "im:message:send_as_bot"

USER_INFO = Endpoint("GET", "/authen/v1/user_info", _FAST, "", is_counted=False)
BOT_INFO = Endpoint("GET", "/bot/v3/info", _FAST, "")

_MESSAGE = "/im/v1/messages/{message_id}"
LIST_CHATS = Endpoint("GET", "/im/v1/chats", _FAST, "im:chat:read", page_size=100)
LIST_MESSAGES = Endpoint("GET", "/im/v1/messages", _FAST, _READ_MESSAGES, page_size=50)
GET_MESSAGE = Endpoint("GET", _MESSAGE, _FAST, _READ_MESSAGES)
GET_RESOURCE = Endpoint("GET", _MESSAGE + "/resources/{key}", _FAST, _READ_MESSAGES, is_file=True)
REACT = Endpoint("POST", f"{_MESSAGE}/reactions", _FAST, "im:message.reactions:write_only")
# A repeat of either with the same uuid posts nothing.
SEND = Endpoint("POST", "/im/v1/messages", ((5, 1),), _SEND)
REPLY = Endpoint("POST", f"{_MESSAGE}/reply", ((5, 1),), _SEND)

_DOCUMENT = "/docx/v1/documents/{token}"
DOCUMENT = Endpoint("GET", _DOCUMENT, _DOCX, _READ_DOCX)
BLOCKS = Endpoint("GET", f"{_DOCUMENT}/blocks", _DOCX, _READ_DOCX, page_size=500)
CHILDREN = Endpoint("GET", _DOCUMENT + "/blocks/{block}/children", _DOCX, _READ_DOCX, page_size=500)

SPACES = Endpoint("GET", "/wiki/v2/spaces", _SLOW, _READ_WIKI, page_size=50)
SPACE = Endpoint("GET", "/wiki/v2/spaces/{space}", _SLOW, _READ_WIKI)
NODES = Endpoint("GET", "/wiki/v2/spaces/{space}/nodes", _SLOW, _READ_WIKI, page_size=50)
NODE = Endpoint("GET", "/wiki/v2/spaces/get_node", _SLOW, _READ_WIKI)
FOLDER = Endpoint("GET", "/drive/v1/files", ((20, 1),), "space:document:retrieve", page_size=200)
METAS = Endpoint("POST", "/drive/v1/metas/batch_query", _FAST, "drive:drive.metadata:readonly")
USER = Endpoint("GET", "/contact/v3/users/{user}", _FAST, "contact:contact.base:readonly", is_counted=False)

MEDIUM = Endpoint(
    "GET", "/drive/v1/medias/{token}/download", _DOWNLOADS, "docs:document.media:download", is_file=True
)
FILE = Endpoint("GET", "/drive/v1/files/{token}/download", _DOWNLOADS, "drive:file:download", is_file=True)
BOARD = Endpoint(
    "GET",
    "/board/v1/whiteboards/{token}/download_as_image",
    ((50, 1),),
    "board:whiteboard:node:read",
    is_file=True,
)

SHEETS = Endpoint("GET", "/sheets/v3/spreadsheets/{token}/sheets/query", _SLOW, _READ_SHEETS)
SHEET = Endpoint("GET", "/sheets/v3/spreadsheets/{token}/sheets/{sheet}", _SLOW, _READ_SHEETS)
VALUES = Endpoint("GET", "/sheets/v2/spreadsheets/{token}/values/{sheet}", ((100, 1),), _READ_SHEETS)
# Only this older call tells which Bitable a tab holds.
TABS = Endpoint("GET", "/sheets/v2/spreadsheets/{token}/metainfo", ((100, 1),), _READ_SHEETS)

_TABLES = "/bitable/v1/apps/{token}/tables"
_FIELDS, _RECORDS = _TABLES + "/{table}/fields", _TABLES + "/{table}/records"
TABLES = Endpoint("GET", _TABLES, _BASE, _READ_BASE, page_size=100)
FIELDS = Endpoint("GET", _FIELDS, _BASE, _READ_BASE, page_size=100)
RECORDS = Endpoint("POST", f"{_RECORDS}/search", _BASE, _READ_BASE, page_size=500)
GET_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_get", _BASE, _READ_BASE)

CREATE_BASE = Endpoint("POST", "/bitable/v1/apps", ((20, 60),), _EDIT_BASE, repeatable=False)
SHARE_BASE = Endpoint("POST", "/drive/v1/permissions/{token}/members", _SLOW, _EDIT_BASE)
CREATE_TABLE = Endpoint("POST", _TABLES, _SCHEMA, _EDIT_BASE, repeatable=False)
DELETE_TABLE = Endpoint("DELETE", _TABLES + "/{table}", _SCHEMA, _EDIT_BASE, repeatable=False)
CREATE_FIELD = Endpoint("POST", _FIELDS, _SCHEMA, _EDIT_BASE, repeatable=False)
CREATE_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_create", _ROWS, _EDIT_BASE, repeatable=False)
UPDATE_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_update", _ROWS, _EDIT_BASE, repeatable=False)
DELETE_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_delete", _ROWS, _EDIT_BASE, repeatable=False)

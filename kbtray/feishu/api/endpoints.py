"""This module lists every endpoint that kbtray calls. Each is named once, because the throttle counts by endpoint."""

from dataclasses import dataclass

Limits = tuple[tuple[int, float], ...]  # Feishu's own ceilings, as (calls, seconds)


@dataclass(frozen=True)
class Endpoint:
    """An Endpoint describes one operation of Feishu's API, and how often it may be called."""

    method: str
    path: str  # below /open-apis, with {names} for its variable parts
    limits: Limits
    page_size: int = 0  # the largest, if it is paged
    repeatable: bool = True  # whether it may be sent again when its reply was lost
    is_file: bool = False  # whether it answers with a file, and not with JSON


_FAST: Limits = ((50, 1), (1000, 60))
_SLOW: Limits = ((100, 60),)
_DOCX: Limits = ((5, 1),)
_BASE: Limits = ((20, 1),)

LIST_CHATS = Endpoint("GET", "/im/v1/chats", _FAST, page_size=100)
LIST_MESSAGES = Endpoint("GET", "/im/v1/messages", _FAST, page_size=50)
GET_MESSAGE = Endpoint("GET", "/im/v1/messages/{message_id}", _FAST)
GET_RESOURCE = Endpoint("GET", "/im/v1/messages/{message_id}/resources/{key}", _FAST, is_file=True)
REACT = Endpoint("POST", "/im/v1/messages/{message_id}/reactions", _FAST)
SEND = Endpoint("POST", "/im/v1/messages", ((5, 1),))  # A repeat with the same uuid posts nothing.

DOCUMENT = Endpoint("GET", "/docx/v1/documents/{token}", _DOCX)
BLOCKS = Endpoint("GET", "/docx/v1/documents/{token}/blocks", _DOCX, page_size=500)
CHILDREN = Endpoint("GET", "/docx/v1/documents/{token}/blocks/{block}/children", _DOCX, page_size=500)

SPACES = Endpoint("GET", "/wiki/v2/spaces", _SLOW, page_size=50)
NODES = Endpoint("GET", "/wiki/v2/spaces/{space}/nodes", _SLOW, page_size=50)
NODE = Endpoint("GET", "/wiki/v2/spaces/get_node", _SLOW)
FOLDER = Endpoint("GET", "/drive/v1/files", ((20, 1),), page_size=200)
METAS = Endpoint("POST", "/drive/v1/metas/batch_query", _FAST)
USER = Endpoint("GET", "/contact/v3/users/{user}", _FAST)

MEDIUM = Endpoint("GET", "/drive/v1/medias/{token}/download", ((5, 1),), is_file=True)
FILE = Endpoint("GET", "/drive/v1/files/{token}/download", ((5, 1),), is_file=True)
BOARD = Endpoint("GET", "/board/v1/whiteboards/{token}/download_as_image", ((50, 1),), is_file=True)

SHEETS = Endpoint("GET", "/sheets/v3/spreadsheets/{token}/sheets/query", _SLOW)
SHEET = Endpoint("GET", "/sheets/v3/spreadsheets/{token}/sheets/{sheet}", _SLOW)
VALUES = Endpoint("GET", "/sheets/v2/spreadsheets/{token}/values/{sheet}", ((100, 1),))

_TABLES = "/bitable/v1/apps/{token}/tables"
_FIELDS, _RECORDS = _TABLES + "/{table}/fields", _TABLES + "/{table}/records"
TABLES = Endpoint("GET", _TABLES, _BASE, page_size=100)
FIELDS = Endpoint("GET", _FIELDS, _BASE, page_size=100)
RECORDS = Endpoint("POST", f"{_RECORDS}/search", _BASE, page_size=500)
GET_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_get", _BASE)

CREATE_BASE = Endpoint("POST", "/bitable/v1/apps", ((20, 60),), repeatable=False)
SHARE_BASE = Endpoint("POST", "/drive/v1/permissions/{token}/members", _SLOW)
CREATE_TABLE = Endpoint("POST", _TABLES, ((10, 1),), repeatable=False)
DELETE_TABLE = Endpoint("DELETE", _TABLES + "/{table}", ((10, 1),), repeatable=False)
CREATE_FIELD = Endpoint("POST", _FIELDS, ((10, 1),), repeatable=False)
CREATE_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_create", ((50, 1),), repeatable=False)
UPDATE_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_update", ((50, 1),), repeatable=False)
DELETE_RECORDS = Endpoint("POST", f"{_RECORDS}/batch_delete", ((50, 1),), repeatable=False)

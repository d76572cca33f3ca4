"""The endpoints for documents, wikis, Drive, sheets, boards and media."""

import json
import re
from types import SimpleNamespace
from urllib.parse import unquote

from .routing import ApiError, Reply, Route, paginate, require

# (code, HTTP status) for what is not shared, and for what is missing.
_DOCX = ((1770032, 403), (1770002, 404))
_WIKI = ((131006, 400), (131005, 400))
_DRIVE = ((1061004, 403), (1061007, 404))
_SHEET = ((1310213, 400), (1310214, 400))
_SHEET_V2 = ((90213, 200), (90214, 200))
_MOST_OPEN_COLUMNS = 100  # of a range that names no last row
READ_NAMES = "contact:user.base:readonly"  # It allows no call, and only adds a field to the reply.


def _open(fake, token, errors, *types):
    item = fake.cloud.items.get(token)
    is_missing = not item or item.is_deleted or (types and item.type not in types)
    if is_missing or not item.is_open_to_caller:
        code, status = errors[bool(is_missing)]
        raise ApiError(code, "refused", status)
    return item


def _page_of_blocks(fake, request, blocks):
    items = [SimpleNamespace(id=block["block_id"], block=block) for block in blocks]
    return paginate(fake, request, items, lambda item: item.block, largest=500, default=500)


def get_document(fake, request, token):
    item = _open(fake, token, _DOCX, "docx")
    return {"document": {"document_id": item.id, "revision_id": item.revision, "title": item.title}}


def list_blocks(fake, request, token):
    item = _open(fake, token, _DOCX, "docx")
    if request.query.get("document_revision_id", "-1") not in ("-1", str(item.revision)):
        raise ApiError(1770032, "an older revision needs edit permission", 403)
    return _page_of_blocks(fake, request, item.content)


def list_children(fake, request, token, block_id):
    blocks = _open(fake, token, _DOCX, "docx").content
    if not any(block["block_id"] == block_id for block in blocks):
        raise ApiError(1770002, "not found", 404)
    if not request.flag("with_descendants"):
        return _page_of_blocks(fake, request, [block for block in blocks if block["parent_id"] == block_id])
    inside = {block_id}
    for block in blocks:
        if block["parent_id"] in inside:
            inside.add(block["block_id"])
    return _page_of_blocks(fake, request, [block for block in blocks if block["block_id"] in inside])


def _node(fake, item):
    origin = item.target or item
    return {
        "space_id": item.space.id,
        "node_token": item.node_token,
        "parent_node_token": "" if item.parent is item.space else item.parent.node_token,
        "obj_token": origin.id,
        "obj_type": origin.type,
        "title": origin.title,
        "has_child": bool(fake.cloud.children(item)),
        "node_type": "shortcut" if item.target else "origin",
        "origin_node_token": origin.node_token,
        "obj_edit_time": str(int(origin.modified)),
    }


def list_spaces(fake, request):
    spaces = [item for item in fake.cloud.items.values() if item.type == "space" and item.is_readable]
    spaces = [space for space in spaces if not space.is_for_user or space is not fake.cloud.library]
    return paginate(fake, request, spaces, lambda item: {"space_id": item.id, "name": item.title}, largest=50)


def _space(fake, space_id):
    return _open(fake, fake.cloud.library.id if space_id == "my_library" else space_id, _WIKI, "space")


def get_space(fake, request, space_id):
    space = _space(fake, space_id)
    return {"space": {"space_id": space.id, "name": space.title}}


def list_nodes(fake, request, space_id):
    parent = _space(fake, space_id)
    if token := request.query.get("parent_node_token"):
        parent = _open(fake, token.removeprefix("wik"), _WIKI)
    return paginate(fake, request, fake.cloud.children(parent), lambda item: _node(fake, item), largest=50)


def get_node(fake, request):
    token = request.query.get("token", "")
    is_by_node = request.query.get("obj_type", "wiki") == "wiki"
    item = _open(fake, token.removeprefix("wik") if is_by_node else token, _WIKI)
    if not item.space or is_by_node != token.startswith("wik"):
        raise ApiError(131005, "not found")
    return {"node": _node(fake, item)}


def _drive_entry(item):
    entry = {"token": item.id, "name": item.title, "type": item.type, "parent_token": item.parent.id}
    entry |= {"url": item.own_url, "created_time": "1700000000", "modified_time": str(int(item.modified))}
    if item.target:
        entry["shortcut_info"] = {"target_type": item.target.type, "target_token": item.target.id}
    return entry


def list_folder(fake, request):
    if token := request.query.get("folder_token"):
        items = fake.cloud.children(_open(fake, token, _DRIVE, "folder"))
    else:
        items = fake.cloud.children(fake.cloud.drive)  # The app's own Drive is empty.
    if request.choice("order_by", "EditedTime", "CreatedTime") == "EditedTime":
        items.sort(key=lambda item: item.modified)
    if request.choice("direction", "DESC", "ASC") == "DESC":
        items.reverse()
    data = paginate(fake, request, items, _drive_entry, largest=200, default=100)
    names = {"items": "files", "page_token": "next_page_token"}
    return {names.get(name, name): value for name, value in data.items()}


def batch_metas(fake, request):
    asked = request.json.get("request_docs")
    require(asked and len(asked) <= 200, "request_docs")
    data = {"metas": [], "failed_list": []}
    for one in asked:
        item = fake.cloud.items.get(one["doc_token"])
        if not item or item.is_deleted or item.type != one["doc_type"]:
            data["failed_list"].append({"token": one["doc_token"], "code": 970005})
        elif not item.is_open_to_caller:
            data["failed_list"].append({"token": item.id, "code": 970003})
        else:
            meta = {"doc_token": item.id, "doc_type": item.type, "title": item.title, "owner_id": item.owner}
            meta["url"] = item.own_url if request.json.get("with_url") else ""
            data["metas"].append({**meta, "latest_modify_time": str(int(item.modified))})
    return data


def _bytes(data, name):
    headers = {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": f'attachment; filename="{name}"',
    }
    return Reply(data, 200, headers)


def download_medium(fake, request, token):
    return _bytes(fake.cloud.media[token], token) if token in fake.cloud.media else Reply(b"", 404)


def download_file(fake, request, token):
    return _bytes(_open(fake, token, _DRIVE, "file").content, token)


def _sheet(fake, token, sheet_id, errors=_SHEET):
    sheets = _open(fake, token, errors, "sheet").content
    require(sheet_id in sheets, "sheet_id")
    return sheets[sheet_id]


def _holds_bitable(sheet):
    return isinstance(sheet["values"], str)


def _grid(sheet):
    """The rows and columns of a sheet. A new one has 200 and 20, however few are filled."""
    return max(200, len(sheet["values"])), max([20, *map(len, sheet["values"])])


def _column(letters):
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _formatted(value):
    is_picture = isinstance(value, dict) and value.get("type") == "embed-image"
    return [{"id": 1, "type": "embed-image"}] if is_picture else value


def sheet_values(fake, request, token, cells):
    sheet_id, _, corners = unquote(cells).partition("!")
    sheet = _sheet(fake, token, sheet_id, _SHEET_V2)
    require(not _holds_bitable(sheet), "the tab is no grid")
    height, width = _grid(sheet)
    found = re.fullmatch(r"([A-Z]+)(\d*):([A-Z]+)(\d*)", corners) if corners else None
    require(found or not corners, "range")
    top, left, bottom, right = 0, 0, height, width
    if found:
        top, left = int(found[2] or 1) - 1, _column(found[1]) - 1
        bottom, right = int(found[4] or height), _column(found[3])
    require(0 <= top < bottom <= height and left < right <= width, "range")
    if not (found and found[4]):
        right = min(right, left + _MOST_OPEN_COLUMNS)
    rows = [(row + [None] * right)[left:right] for row in (sheet["values"] + [[]] * bottom)[top:bottom]]
    is_formatted = request.query.get("valueRenderOption", "UnformattedValue") != "UnformattedValue"
    if is_formatted and fake.cloud.formats_pictures:
        rows = [list(map(_formatted, row)) for row in rows]
    if len(json.dumps(rows, ensure_ascii=False).encode(errors="replace")) > fake.cloud.largest_reply:
        raise ApiError(90221, "too large", 200)
    if all(value is None for row in rows for value in row):
        return {"valueRange": {"range": "", "values": []}}
    return {"valueRange": {"range": unquote(cells), "values": rows}}


def get_sheet(fake, request, token, sheet_id):
    sheet = _sheet(fake, token, sheet_id)
    properties = {"sheet_id": sheet_id, "title": sheet["title"]}
    if _holds_bitable(sheet):
        return {"sheet": {**properties, "resource_type": "bitable"}}
    size = dict(zip(("row_count", "column_count"), _grid(sheet), strict=True))
    return {
        "sheet": {**properties, "resource_type": "sheet", "grid_properties": size, "merges": sheet["merges"]}
    }


def sheet_metainfo(fake, request, token):
    tabs = []
    for sheet_id, sheet in _open(fake, token, _SHEET_V2, "sheet").content.items():
        tabs.append({"sheetId": sheet_id, "title": sheet["title"]})
        if _holds_bitable(sheet):
            tabs[-1]["blockInfo"] = {"blockType": "BITABLE_BLOCK", "blockToken": sheet["values"]}
    return {"sheets": tabs}


def query_sheets(fake, request, token):
    ids = _open(fake, token, _SHEET, "sheet").content
    return {"sheets": [get_sheet(fake, request, token, sheet_id)["sheet"] for sheet_id in ids]}


def get_user(fake, request, user_id):
    if user_id not in fake.cloud.users:
        raise ApiError(41050, "no user authority error")
    name = {"name": fake.cloud.users[user_id]} if READ_NAMES in (request.consent or fake).scopes else {}
    return {"user": {"open_id": user_id, **name}}


def _route(handler, path, scope, limit, name=None, method="GET", **options):
    return Route(
        name or handler.__name__, method, f"/open-apis{path}", handler, (scope,), (limit,), **options
    )


_DOCUMENT, _READ_DOCX = "/docx/v1/documents/:token", "docx:document:readonly"
_READ_WIKI, _READ_SHEET = "wiki:wiki:readonly", "sheets:spreadsheet:readonly"
ROUTES = [
    _route(get_document, _DOCUMENT, _READ_DOCX, (5, 1), throttle_status=400),
    _route(list_blocks, f"{_DOCUMENT}/blocks", _READ_DOCX, (5, 1), throttle_status=400),
    _route(list_children, f"{_DOCUMENT}/blocks/:block_id/children", _READ_DOCX, (5, 1), throttle_status=400),
    _route(list_spaces, "/wiki/v2/spaces", _READ_WIKI, (100, 60)),
    _route(get_node, "/wiki/v2/spaces/get_node", _READ_WIKI, (100, 60)),
    _route(get_space, "/wiki/v2/spaces/:space_id", _READ_WIKI, (100, 60)),
    _route(list_nodes, "/wiki/v2/spaces/:space_id/nodes", _READ_WIKI, (100, 60)),
    _route(list_folder, "/drive/v1/files", "space:document:retrieve", (20, 1)),
    _route(
        batch_metas, "/drive/v1/metas/batch_query", "drive:drive.metadata:readonly", (50, 1), method="POST"
    ),
    _route(download_medium, "/drive/v1/medias/:token/download", "docs:document.media:download", (5, 1)),
    _route(download_file, "/drive/v1/files/:token/download", "drive:file:download", (5, 1)),
    _route(
        download_medium,
        "/board/v1/whiteboards/:token/download_as_image",
        "board:whiteboard:node:read",
        (50, 1),
        name="download_board",
    ),
    _route(sheet_values, "/sheets/v2/spreadsheets/:token/values/:cells", _READ_SHEET, (100, 1)),
    _route(sheet_metainfo, "/sheets/v2/spreadsheets/:token/metainfo", _READ_SHEET, (100, 1)),
    _route(query_sheets, "/sheets/v3/spreadsheets/:token/sheets/query", _READ_SHEET, (100, 60)),
    _route(get_sheet, "/sheets/v3/spreadsheets/:token/sheets/:sheet_id", _READ_SHEET, (100, 60)),
    _route(get_user, "/contact/v3/users/:user_id", "contact:contact.base:readonly", (50, 1), counted=False),
]

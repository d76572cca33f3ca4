"""The endpoints that the mirror reads."""

from kbtray.feishu.endpoints import Endpoint, Limits

_DOCX: Limits = ((5, 1),)
_SLOW: Limits = ((100, 60),)
_FAST: Limits = ((50, 1), (1000, 60))
_BASE: Limits = ((20, 1),)

DOCUMENT = Endpoint("GET", "/docx/v1/documents/{token}", _DOCX)
BLOCKS = Endpoint("GET", "/docx/v1/documents/{token}/blocks", _DOCX, page_size=500)
CHILDREN = Endpoint("GET", "/docx/v1/documents/{token}/blocks/{block}/children", _DOCX, page_size=500)

SPACES = Endpoint("GET", "/wiki/v2/spaces", _SLOW, page_size=50)
NODES = Endpoint("GET", "/wiki/v2/spaces/{space}/nodes", _SLOW, page_size=50)
NODE = Endpoint("GET", "/wiki/v2/spaces/get_node", _SLOW)
FOLDER = Endpoint("GET", "/drive/v1/files", ((20, 1),), page_size=200)
METAS = Endpoint("POST", "/drive/v1/metas/batch_query", _FAST)
USER = Endpoint("GET", "/contact/v3/users/{user}", _FAST)

MEDIUM = Endpoint("GET", "/drive/v1/medias/{token}/download", ((5, 1),))
FILE = Endpoint("GET", "/drive/v1/files/{token}/download", ((5, 1),))
BOARD = Endpoint("GET", "/board/v1/whiteboards/{token}/download_as_image", ((50, 1),))

SHEETS = Endpoint("GET", "/sheets/v3/spreadsheets/{token}/sheets/query", _SLOW)
SHEET = Endpoint("GET", "/sheets/v3/spreadsheets/{token}/sheets/{sheet}", _SLOW)
VALUES = Endpoint("GET", "/sheets/v2/spreadsheets/{token}/values/{sheet}", ((100, 1),))

TABLES = Endpoint("GET", "/bitable/v1/apps/{token}/tables", _BASE, page_size=100)
FIELDS = Endpoint("GET", "/bitable/v1/apps/{token}/tables/{table}/fields", _BASE, page_size=100)
RECORDS = Endpoint("POST", "/bitable/v1/apps/{token}/tables/{table}/records/search", _BASE, page_size=500)

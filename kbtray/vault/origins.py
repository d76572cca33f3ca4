"""The ways in, as written in a note's `via`. Trust follows them."""

from kbtray.net.reach import Reach
from kbtray.settings import Settings

CLI = "cli"
TRAY = "tray"  # "save the clipboard now" and "capture anyway"
CLIPBOARD = "clipboard"
FEISHU = "feishu"
FEISHU_SELF = "feishu-self"  # sent from the user's own account
IMPORT = "import"
MCP = "mcp"
DROP_FOLDER = "drop-folder"

ON_PURPOSE = (CLI, TRAY)
MAY_USE_SIGN_INS = (CLI, TRAY, CLIPBOARD, FEISHU_SELF)


def reach_of(via: str, settings: Settings) -> Reach:
    return Reach(settings.capture.trusted_hosts, on_purpose=via in ON_PURPOSE)

"""This module declares the origins: the ways in which a capture can arrive. A note's `via` names its origin.

Trust follows the origin, and so do the later jobs of a note. A feature may declare one more in its `feature.py`.
"""

from dataclasses import dataclass

from kbtray.net.reach import Reach
from kbtray.settings import Settings


@dataclass(frozen=True)
class Origin:
    """An Origin says how the captures that arrive one way are treated. The defaults are the least trusting.

    Attributes:
        is_on_purpose: The user named this very link, so it may be a private address or a one-time link.
        may_use_sign_ins: The link is the user's own, so the browser may open it with their cookies.
        is_unasked: The user merely copied the link. It can be undone for a while, ignored sites stay ignored
            behind a redirect, and a page that turns kbtray away raises no alarm.
        is_bulk: Links come by the thousand. They wait their turn, cost no API calls, and fail quietly.
        has_history: Old items arrive as well as new ones, and the user is waiting only for the new.
    """

    is_on_purpose: bool = False
    may_use_sign_ins: bool = False
    is_unasked: bool = False
    is_bulk: bool = False
    has_history: bool = False


UNKNOWN = Origin()  # A newer kbtray, or the user, may have written any `via`.
_declared: dict[str, Origin] = {}


def declare(via: str, origin: Origin) -> str:
    """Make an origin known, and return its name. The name is written into notes, so it must not change."""
    _declared[via] = origin
    return via


def origin_of(via: str) -> Origin:
    return _declared.get(via, UNKNOWN)


CLI = declare("cli", Origin(is_on_purpose=True, may_use_sign_ins=True))
TRAY = declare("tray", Origin(is_on_purpose=True, may_use_sign_ins=True))  # the save hotkey, "Capture anyway"
BROWSER = declare("browser", Origin(is_on_purpose=True, may_use_sign_ins=True))  # the extension
CLIPBOARD = declare("clipboard", Origin(may_use_sign_ins=True, is_unasked=True))
FEISHU = declare("feishu", Origin(has_history=True))
# This is a Feishu message from the user's own account.
FEISHU_SELF = declare("feishu-self", Origin(may_use_sign_ins=True, has_history=True))
IMPORT = declare("import", Origin(is_bulk=True))
MCP = declare("mcp", Origin())
DROP_FOLDER = declare("drop-folder", Origin())


def reach_of(via: str, settings: Settings) -> Reach:
    return Reach(settings.capture.trusted_hosts, on_purpose=origin_of(via).is_on_purpose)

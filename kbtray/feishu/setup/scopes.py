"""This module decides which permissions to ask Feishu for. Only the features that are switched on get any."""

from collections.abc import Iterable

from kbtray.feishu.api import endpoints
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.permission_advice import GROUP_MESSAGES
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.settings import Settings
from kbtray.settings.feishu import FeishuSettings

DIRECT_MESSAGES = "im:message.p2p_msg:readonly"
GROUPS = (endpoints.LIST_CHATS.scope, GROUP_MESSAGES)
REFRESHING = "offline_access"
_NAMES = "contact:user.base:readonly"  # Without it, the call for a person succeeds but gives no name.

FOR_LINKS = (
    endpoints.DOCUMENT,
    endpoints.NODE,
)  # These are enough for the text of a document or a wiki page.
FOR_DOCUMENTS = (
    *(*FOR_LINKS, endpoints.FOLDER, endpoints.METAS, endpoints.MEDIUM, endpoints.FILE),
    *(endpoints.BOARD, endpoints.SHEETS, endpoints.TABLES, endpoints.USER),
)


def inbox_endpoints(feishu: FeishuSettings) -> list[Endpoint]:
    """Return one endpoint for each permission of the inbox that a call can test."""
    uses = {endpoints.GET_MESSAGE: True, endpoints.REACT: feishu.reaction, endpoints.REPLY: feishu.replies}
    return [endpoint for endpoint, is_used in uses.items() if is_used]


def other_endpoints(settings: Settings) -> list[Endpoint]:
    """Return the like for what else the app does in its own name: the mirror, the Bitable and sending reviews."""
    used: list[Endpoint] = []
    if not settings.feishu.as_user:
        if has_mirror(settings):
            used += FOR_DOCUMENTS
        elif settings.table(MirrorSettings).copied_links == "save":
            used += FOR_LINKS
    if settings.bitable.url:
        used.append(endpoints.UPDATE_RECORDS)
    if settings.reviews.send_to_feishu:
        used.append(endpoints.SEND)
    return used


def has_mirror(settings: Settings) -> bool:
    return MIRROR.is_on(settings) or bool(settings.table(MirrorSettings).subscriptions)


def of_app(settings: Settings, *, with_groups: bool = False) -> list[str]:
    """Return the app's own scopes. Groups need a sensitive one, so they count only if one is chosen or wanted."""
    feishu = settings.feishu
    return [
        *([DIRECT_MESSAGES] if feishu.direct_messages else []),
        *(GROUPS if feishu.chats or with_groups else []),
        *of_endpoints([*inbox_endpoints(feishu), *other_endpoints(settings)]),
    ]


def of_user() -> list[str]:
    """Return the scopes with which kbtray reads as the user. None of them allows writing."""
    return [*of_endpoints(FOR_DOCUMENTS), REFRESHING]


def of_endpoints(used: Iterable[Endpoint]) -> list[str]:
    scopes = list(dict.fromkeys(endpoint.scope for endpoint in used))
    return [*scopes, _NAMES] if endpoints.USER.scope in scopes else scopes

"""Finding what the Feishu app may not do, for the features that are switched on."""

from collections.abc import Iterator

from kbtray.context import Context
from kbtray.feishu import setup
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.refusals import SCOPE_CODE, RefusalError
from kbtray.feishu.inbox.rounds import CHAT_NAMES
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.settings import MirrorSettings

_MIRROR = (
    *(endpoints.DOCUMENT, endpoints.NODE, endpoints.FOLDER, endpoints.METAS, endpoints.MEDIUM),
    *(endpoints.FILE, endpoints.BOARD, endpoints.SHEETS, endpoints.TABLES, endpoints.USER),
)


def missing_permissions(context: Context) -> list[str]:
    """Each with its cure. Wrong credentials, or no connection, are raised."""
    client_of(context).access.token()
    names = context.state.get(CHAT_NAMES)
    chats = [setup.ChatGroup(chat, names.get(chat, chat)) for chat in context.settings.feishu.inbox_chats]
    return list(dict.fromkeys([*setup.try_chats(context, chats).problems, *_missing_scopes(context)]))


def _missing_scopes(context: Context) -> Iterator[str]:
    """Each call names nothing that exists, so that only a missing scope tells, and nothing is written."""
    settings = context.settings
    needed: list[endpoints.Endpoint] = []
    if MIRROR.is_on(settings) or settings.table(MirrorSettings).subscriptions:
        needed += _MIRROR
    if settings.bitable.url:
        needed.append(endpoints.UPDATE_RECORDS)
    if settings.reviews.send_to_feishu:
        needed.append(endpoints.SEND)
    for endpoint in needed:
        query = {"folder_token": "0"} if endpoint is endpoints.FOLDER else None
        try:
            client_of(context).call(
                endpoint, query, {} if endpoint.method == "POST" else None, token="0", table="0", user="0"
            )
        except RefusalError as error:
            if error.number == SCOPE_CODE:
                yield str(error)

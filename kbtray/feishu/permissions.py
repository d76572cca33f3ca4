"""Finding what the Feishu app may not do, for the features that are switched on."""

from collections.abc import Iterator

from kbtray.context import Context
from kbtray.feishu import setup
from kbtray.feishu.client import client_of
from kbtray.feishu.docs import api
from kbtray.feishu.endpoints import Endpoint
from kbtray.feishu.inbox.rounds import CHAT_NAMES
from kbtray.feishu.refusals import SCOPE_CODE, RefusalError

_MIRROR = (
    *(api.DOCUMENT, api.NODE, api.FOLDER, api.METAS, api.MEDIUM),
    *(api.FILE, api.BOARD, api.SHEETS, api.TABLES, api.USER),
)
_WRITE_ROWS = Endpoint("POST", "/bitable/v1/apps/{token}/tables/{token}/records/batch_update", ((50, 1),))
_SEND = Endpoint("POST", "/im/v1/messages", ((5, 1),))


def missing_permissions(context: Context) -> list[str]:
    """Each with its cure. Wrong credentials, or no connection, are raised."""
    client_of(context).token()
    names = context.ledger.recall(CHAT_NAMES, {})
    chats = [setup.Group(chat, names.get(chat, chat)) for chat in context.settings.feishu.inbox_chats]
    return list(dict.fromkeys([*setup.try_chats(context, chats).problems, *_missing_scopes(context)]))


def _missing_scopes(context: Context) -> Iterator[str]:
    """Each call names nothing that exists, so that only a missing scope tells, and nothing is written."""
    settings = context.settings
    endpoints = [
        *_MIRROR * (settings.sources.mirror or bool(settings.mirror.subscriptions)),
        *[_WRITE_ROWS] * bool(settings.bitable.url),
        *[_SEND] * settings.reviews.send_to_feishu,
    ]
    for endpoint in endpoints:
        query = {"folder_token": "0"} if endpoint is api.FOLDER else None
        try:
            client_of(context).call(
                endpoint, query, {} if endpoint.method == "POST" else None, token="0", user="0"
            )
        except RefusalError as error:
            if error.number == SCOPE_CODE:
                yield str(error)

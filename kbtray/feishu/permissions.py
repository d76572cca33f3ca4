"""This module finds the permissions that the Feishu app lacks, for the features that are switched on."""

from collections.abc import Iterator

from kbtray.context import Context
from kbtray.feishu import setup
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import client_of
from kbtray.feishu.inbox.rounds import CHAT_NAMES
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.settings import MirrorSettings

_MIRROR = (
    *(endpoints.DOCUMENT, endpoints.NODE, endpoints.FOLDER, endpoints.METAS, endpoints.MEDIUM),
    *(endpoints.FILE, endpoints.BOARD, endpoints.SHEETS, endpoints.TABLES, endpoints.USER),
)


def missing_permissions(context: Context) -> list[str]:
    """Return a sentence for each missing permission, with its cure. Raise if the app cannot log in at all."""
    client_of(context).access.token()
    names = context.state.get(CHAT_NAMES)
    chats = [setup.ChatGroup(chat, names.get(chat, chat)) for chat in context.settings.feishu.inbox_chats]
    return list(dict.fromkeys([*setup.try_chats(context, chats).problems, *_missing_scopes(context)]))


def _missing_scopes(context: Context) -> Iterator[str]:
    """Yield what the mirror, the Bitable and the sending of reviews lack, if they are in use."""
    settings = context.settings
    if MIRROR.is_on(settings) or settings.table(MirrorSettings).subscriptions:
        for endpoint in _MIRROR:
            query = {"folder_token": "0"} if endpoint is endpoints.FOLDER else None
            yield from setup.try_endpoint(context, endpoint, query)
    if settings.bitable.url:
        yield from setup.try_endpoint(context, endpoints.UPDATE_RECORDS)
    if settings.reviews.send_to_feishu:
        yield from setup.try_endpoint(context, endpoints.SEND)

"""This module sends the bot's one reply to a message.

Feishu ignores a repeat of a `uuid` for an hour. A message is replied to only in its own first hour, so no retry, crash
or second computer can send a second reply.
"""

from collections.abc import Iterable

from kbtray.context import Context
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import REPLY
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.sending import Line, post_of
from kbtray.vault.identity import origin_id

_RECENT_SECONDS = 45 * 60  # The rest of the hour allows for a slow request, and for a clock that is behind.


def reply_id(message: Message) -> str:
    """Return the id of the reply to a message, which is the same on every computer."""
    return origin_id("feishu_reply", message.id)


def may_reply(context: Context, message: Message, *, after: float = 0) -> bool:
    """Say whether a reply may be sent now, or `after` so many seconds."""
    settings, age = context.settings.feishu, client_of(context).clock.now() - message.created_ms / 1000
    return settings.replies and message.chat_id in settings.inbox_chats and age + after < _RECENT_SECONDS


def send_reply(context: Context, message: Message, lines: Iterable[Line], *, bulk: bool) -> None:
    body = {**post_of("", lines), "uuid": reply_id(message)}
    client_of(context).call(REPLY, None, body, bulk=bulk, message_id=message.id)

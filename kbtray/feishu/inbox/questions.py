"""This module tells a question, which the bot answers, from a message that is to become a note."""

from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.rendering import render
from kbtray.settings.feishu import FeishuSettings

_MARKS = "?？"


def is_users_direct_message(settings: FeishuSettings, message: Message) -> bool:
    is_direct = message.chat_id in settings.direct_chats and message.chat_id not in settings.chats
    return is_direct and bool(settings.user_id) and message.sender_id == settings.user_id


def query_in(message: Message) -> str | None:
    """Return what follows a leading question mark, or None if there is none or the message has more than words."""
    rendered = render(message)
    if rendered.links or rendered.attachments or "```" in rendered.body:
        return None
    return rendered.typed.lstrip(_MARKS).strip() if rendered.typed.startswith(tuple(_MARKS)) else None

"""This module tells a question, which the bot answers, from a message that is to become a note."""

import re

from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.rendering import render
from kbtray.settings.feishu import FeishuSettings

_QUESTION = re.compile(r"[?？](?![?？!！])(.*)")


def is_users_direct_message(settings: FeishuSettings, message: Message) -> bool:
    is_direct = message.chat_id in settings.direct_chats and message.chat_id not in settings.chats
    return is_direct and bool(settings.user_id) and message.sender_id == settings.user_id


def query_in(message: Message) -> str | None:
    """Return what follows a leading question mark, or None if the message is anything but one line of such words.

    People also begin a remark with several marks, to show surprise. That is a note.
    """
    rendered = render(message)
    if rendered.links or rendered.attachments or "```" in rendered.body:
        return None
    question = _QUESTION.fullmatch(rendered.typed.strip())
    return question[1].strip() if question else None

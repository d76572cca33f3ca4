"""Whose direct messages are an inbox. Anyone in the organisation may write to the bot, so only the user's are."""

from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.feishu.inbox.message import Message
from kbtray.jobs.state import StateKey

_WRITERS = StateKey("feishu.writers.{}", dict[str, str], {})  # Each app has its own ids for people.


def writers(context: Context) -> dict[str, str]:
    """The chat of each person who has written to the bot, earliest first. Only an event tells it."""
    return context.state.get(_WRITERS.of(context.settings.feishu.app_id))


def notice_writer(context: Context, message: Message) -> None:
    """Strangers are noted too: the user may yet prove to be one of them, and then that chat is read in full."""
    known = writers(context)
    if message.sender_id and message.chat_id and known.get(message.sender_id) != message.chat_id:
        context.state.set(
            _WRITERS.of(context.settings.feishu.app_id), known | {message.sender_id: message.chat_id}
        )
    follow_user(context)


def follow_user(context: Context) -> None:
    """Nobody is heard until the user has said who they are. Their chat is then read from its beginning."""
    settings, known = context.settings.feishu, writers(context)
    chats = [chat for chat in settings.direct_chats if not settings.user_id or chat not in known.values()]
    chats += [chat for person, chat in known.items() if person == settings.user_id]
    if set(chats) != set(settings.direct_chats):
        context.settings_file.set({"feishu.direct_chats": chats})


def unclaimed(context: Context) -> str:
    """What to tell the user, if direct messages are waiting for that choice."""
    settings = context.settings.feishu
    is_waiting = settings.direct_messages and not (settings.user_id or settings.direct_chats)
    if not (is_waiting and writers(context)):
        return ""
    return tr(
        "Somebody has written to the bot. For your direct messages to be saved, say which sender is you: "
        "open the settings, or run: kbtray feishu login"
    )

"""This module decides whose direct messages are saved. Anyone may write to the bot, so only the user's are."""

from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.feishu.inbox.message import Message
from kbtray.jobs.state import StateKey

_WRITERS = StateKey("feishu.writers.{}", dict[str, str], {})  # Each app has its own ids for people.


def writers(context: Context) -> dict[str, str]:
    """Return the chat of each person who has written to the bot, earliest first. Only events reveal these chats."""
    return context.state.get(_WRITERS.of(context.settings.feishu.app_id))


def notice_writer(context: Context, message: Message) -> None:
    """Remember the chat of a direct message. A stranger's is kept too, since the user may prove to be that person."""
    known = writers(context)
    if message.sender_id and message.chat_id and known.get(message.sender_id) != message.chat_id:
        known[message.sender_id] = message.chat_id
        context.state.set(_WRITERS.of(context.settings.feishu.app_id), known)
    follow_user(context)


def follow_user(context: Context) -> None:
    """Put the user's chat into `feishu.direct_chats`, and take other people's out.

    No chat is added until the user has said who they are. Theirs is then read from its beginning.
    """
    settings, known = context.settings.feishu, writers(context)
    chats = [chat for chat in settings.direct_chats if not settings.user_id or chat not in known.values()]
    chats += [chat for person, chat in known.items() if person == settings.user_id]
    if set(chats) != set(settings.direct_chats):
        context.settings_file.set({"feishu.direct_chats": chats})


def unclaimed(context: Context) -> str:
    """Return a request to say which sender is the user, if direct messages are waiting for that, and otherwise ""."""
    settings = context.settings.feishu
    # This holds even if `user_id` is set, since the id that a scan gives may not be the one that the app sees.
    if not (settings.direct_messages and not settings.direct_chats and writers(context)):
        return ""
    return tr(
        "Somebody has written to the bot. If that was you, say which sender is you: "
        "open the settings, or run: kbtray feishu login"
    )

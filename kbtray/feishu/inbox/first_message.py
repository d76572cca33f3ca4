"""This module records the first message after a scan, so that the window can show that the inbox works."""

from kbtray.context import Context
from kbtray.feishu.inbox.message import Message
from kbtray.jobs.state import StateKey

_AWAITED = "awaited"
_NOTE_ID = StateKey("feishu.first_message", str, "")  # or `_AWAITED`, until the message has come


def await_it(context: Context) -> None:
    context.state.set(_NOTE_ID, _AWAITED)


def notice(context: Context, message: Message) -> None:
    if context.state.get(_NOTE_ID) == _AWAITED and message.is_wanted:
        context.state.set(_NOTE_ID, message.note_id)


def note_id(context: Context) -> str:
    """Return the id of the first message's note, which may not be written yet, or "" if no message has come."""
    return "" if (found := context.state.get(_NOTE_ID)) == _AWAITED else found

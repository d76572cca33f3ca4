"""This module lists the groups that the bot is in, and tries to read those that the user has chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.feishu.api.addresses import grant_link
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import LIST_CHATS, LIST_MESSAGES
from kbtray.feishu.api.permission_advice import MissingScopeError, lacking
from kbtray.feishu.api.refusals import RefusalError
from kbtray.feishu.inbox.arrivals import SENDER_NAMES
from kbtray.feishu.inbox.direct import writers
from kbtray.feishu.inbox.message import from_history
from kbtray.feishu.inbox.rounds import CHAT_NAMES
from kbtray.feishu.setup import scopes
from kbtray.text.folding import one_line


@dataclass(frozen=True)
class ChatGroup:
    """A ChatGroup is a group that the bot is in, and that the user may choose as an inbox."""

    id: str
    name: str
    owner_id: str = ""


@dataclass(frozen=True)
class Person:
    """A Person is a sender whom the user may identify as themselves."""

    id: str
    name: str


@dataclass(frozen=True)
class SetupFindings:
    """SetupFindings tell what a trial reading of the groups has shown: the problems, and who writes there.

    The user picks themselves from the `people`. kbtray never guesses, because that person's links may use the
    browser's sign-ins.
    """

    problems: list[str]
    people: list[Person]


def list_groups(context: Context) -> list[ChatGroup]:
    """Return the groups that the bot is in, and remember their names."""
    client = client_of(context)
    client.budget.allow_probe()
    try:
        items = list(client.items(LIST_CHATS))
    except (
        MissingScopeError
    ) as error:  # Reading the groups takes another scope, and one visit should add both.
        advice = lacking([error.scope], grant_link(context.settings.feishu, scopes.GROUPS))
        raise MissingScopeError(advice, error.number, error.status, error.scope) from None
    groups = []
    for item in items:
        if item.get("chat_status", "normal") == "normal":
            name = one_line(item.get("name") or "") or item["chat_id"]
            groups.append(ChatGroup(item["chat_id"], name, item.get("owner_id") or ""))
    # A chosen group keeps its name after the bot has left it, so that the user can be told which one that is.
    kept = {group.id: group.name for group in chosen(context) if group.id in context.settings.feishu.chats}
    context.state.set(CHAT_NAMES, kept | {group.id: group.name for group in groups})
    return groups


def try_chats(context: Context, groups: Sequence[ChatGroup]) -> SetupFindings:
    """Read the latest messages of each group, to find missing permissions and the people who write there."""
    problems, names = list[str](), {}
    for group in groups:
        query = {"container_id_type": "chat", "container_id": group.id, "sort_type": "ByCreateTimeDesc"}
        try:
            items = client_of(context).items(LIST_MESSAGES, {**query, "with_sender_name": "true"})
            for message in map(from_history, islice(items, LIST_MESSAGES.page_size)):
                if message.sender_type == "user" and message.sender_id:
                    names[message.sender_id] = message.sender_name or message.sender_id
        except RefusalError as error:
            problems.append(f"{group.name}: {error}")
    for group in groups:
        if group.owner_id:
            names.setdefault(group.owner_id, tr("The owner of {group}", group=group.name))
    return SetupFindings(problems, _people(context, names))


def chosen(context: Context) -> list[ChatGroup]:
    """Return the chats that the inbox reads, with the names that Feishu last gave them."""
    names = context.state.get(CHAT_NAMES)
    return [ChatGroup(chat, names.get(chat, chat)) for chat in context.settings.feishu.inbox_chats]


def remembered(context: Context) -> tuple[list[ChatGroup], list[Person]]:
    """Return the groups and senders that have been seen before, without calling Feishu."""
    groups = [ChatGroup(*group) for group in context.state.get(CHAT_NAMES).items()]
    return groups, _people(context, context.state.get(SENDER_NAMES))


def _people(context: Context, names: dict[str, str]) -> list[Person]:
    """Return the people in `names`, followed by those who have only written to the bot directly."""
    seen = context.state.get(SENDER_NAMES)
    others = {person: seen.get(person, person) for person in writers(context) if person not in names}
    return [Person(*person) for person in (names | others).items()]


def no_groups() -> str:
    return tr("The bot is in no group yet. Add it in a group's settings, under Bots, and try again.")

"""This module holds the steps of setting Feishu up. The settings page and `kbtray feishu login` both use them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from kbtray.context import Context
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.access import Login
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import LIST_CHATS, LIST_MESSAGES, REACT, Endpoint
from kbtray.feishu.api.refusals import SCOPE_CODE, RefusalError
from kbtray.feishu.api.shapes import Json, Query
from kbtray.feishu.inbox.arrivals import SENDER_NAMES
from kbtray.feishu.inbox.direct import writers
from kbtray.feishu.inbox.feature import INBOX
from kbtray.feishu.inbox.message import from_history
from kbtray.feishu.inbox.rounds import CHAT_NAMES
from kbtray.processes import ipc
from kbtray.settings.credentials import FEISHU_APP_SECRET, variable_name
from kbtray.settings.service_secrets import ServiceSecret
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


def scopes(*, direct_messages: bool, reaction: bool) -> list[str]:
    """Return the permissions that the inbox needs for these choices. Only the reaction's allows writing."""
    needed = ["im:chat:read", "im:message:readonly", "im:message.group_msg"]
    if direct_messages:
        needed.append("im:message.p2p_msg:readonly")
    if reaction:
        needed.append("im:message.reactions:write_only")
    return needed


def console_url(base_url: str) -> str:
    return f"{base_url.rstrip('/')}/app"


def steps_before_login(base_url: str) -> list[str]:
    return [
        tr("At {url}, create a custom app and add the Bot capability.", url=console_url(base_url)),
        tr("Under Permissions & Scopes, add the permissions below."),
        tr("Publish a version. In a company, an administrator must approve it."),
        tr("In Feishu, make a group and add the bot in its settings, under Bots."),
        tr("Copy the App ID and App Secret from Credentials & Basic Info."),
    ]


def step_after_login() -> str:
    return tr(
        "For instant delivery: while kbtray is running, open Events & Callbacks in the console, choose the long "
        "connection, add im.message.receive_v1 and publish again. Direct messages need this too."
    )


def log_in(context: Context, base_url: str, app_id: str, secret: str) -> None:
    """Check the credentials with Feishu, store them, and switch the inbox on.

    An empty `secret` stands for the one that is already stored for this address.
    """
    if not is_web_address(base_url):
        raise KbtrayError(tr("This is not a valid web address."))
    stored = ServiceSecret(context.credentials, FEISHU_APP_SECRET, base_url)
    if not (app_id and (given := secret or stored.get(claim=False))):
        raise KbtrayError(tr("Enter the App ID and the App Secret."))
    client_of(context).access.new_token(Login(base_url, app_id, given))
    if not secret:
        stored.get()  # This ties it to the address, which had to wait: a secret that Feishu refuses may be Lark's.
    elif secret != os.environ.get(variable_name(FEISHU_APP_SECRET)):
        stored.set(secret)
    changes: dict[str, object] = {"feishu.base_url": base_url, "feishu.app_id": app_id}
    if context.settings.feishu.app_id not in ("", app_id):  # Each app has its own ids for people.
        changes |= {"feishu.user_id": "", "feishu.direct_chats": []}
    context.settings_file.set({**changes, INBOX.switch: True})
    ipc.notify(context.folders.data, ipc.ENGINE, "check")  # A new secret changes no setting that it watches.


def list_groups(context: Context) -> list[ChatGroup]:
    """Return the groups that the bot is in, and remember their names."""
    client = client_of(context)
    client.budget.allow_probe()
    groups = []
    for item in client.items(LIST_CHATS):
        if item.get("chat_status", "normal") == "normal":
            name = one_line(item.get("name") or "") or item["chat_id"]
            groups.append(ChatGroup(item["chat_id"], name, item.get("owner_id") or ""))
    context.state.set(CHAT_NAMES, {group.id: group.name for group in groups})
    return groups


def try_chats(context: Context, groups: Sequence[ChatGroup]) -> SetupFindings:
    """Read the latest messages of each group, to find missing permissions and the people who write there."""
    problems, names = list[str](), {}
    if emoji := context.settings.feishu.reaction:
        problems += try_endpoint(context, REACT, body={"reaction_type": {"emoji_type": emoji}})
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


def try_endpoint(
    context: Context, endpoint: Endpoint, query: Query | None = None, body: Json | None = None
) -> Iterator[str]:
    """Yield the explanation if the app lacks the permission for this endpoint.

    The call names nothing that exists, so nothing is written, and any other refusal is expected.
    """
    if endpoint.method == "POST":
        body = body or {}
    try:
        client_of(context).call(endpoint, query, body, token="0", table="0", user="0", message_id="om_0")
    except RefusalError as error:
        if error.number == SCOPE_CODE:
            yield str(error)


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

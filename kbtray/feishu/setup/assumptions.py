"""This module tries what kbtray assumes about Feishu on a real organisation, for `kbtray doctor --feishu`.

It sends no message and changes no document. Its report is meant to be shared, so it holds counts and codes, and never
a secret, a name, a title or the text of a message.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.refusals import RefusalError
from kbtray.feishu.api.shapes import Json, Query, items_of, part
from kbtray.feishu.inbox.direct import writers
from kbtray.feishu.inbox.fetching import FULL_FORM
from kbtray.feishu.inbox.message import Message, from_history
from kbtray.feishu.inbox.poller import EVENTS_ARRIVE
from kbtray.feishu.inbox.rendering import render
from kbtray.feishu.mirror.browsing import PERSONAL_LIBRARY
from kbtray.feishu.setup import checking, scopes
from kbtray.feishu.setup.registration import Registration

_MOST_CHATS = 3


class UntriedError(KbtrayError):
    """There is nothing to try an assumption on. The message says how to provide something."""


class Assumptions:
    """Each trial here returns what it has found, or raises what was not as kbtray assumes."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._settings = context.settings.feishu
        self._client = client_of(context)

    def outcomes(self) -> Iterator[tuple[str, str, str]]:
        """Yield each trial's name, its status and what it found. Raise if the app cannot log in at all."""
        self._client.budget.allow_probe()
        self._client.access.token()
        trials: dict[str, Callable[[], str]] = {
            "registration": self._registration,
            "bot": self._bot,
            "scopes": self._scopes,
            "connection": self._connection,
            "events": self._events,
            "identity": self._identity,
            "history": self._history,
            "start-time": self._start_time,
            "bundle": self._bundle,
            "download": self._download,
            "refresh": self._refresh,
            "user-scopes": self._user_scopes,
            "library": self._library,
            "drive": self._drive,
            "document": self._document,
            "quota": self._quota,
        }
        for name, trial in trials.items():
            try:
                yield name, "ok", trial()
            except UntriedError as error:
                yield name, "untried", str(error)
            except KbtrayError as error:
                yield name, "error", _without_feishus_words(error)

    def _registration(self) -> str:
        _expect(Registration(self._context).is_offered())
        return tr("An app can be made by a scan.")

    def _bot(self) -> str:
        self._client.call(endpoints.BOT_INFO)
        return tr("The app has a bot.")

    def _scopes(self) -> str:
        used = [*scopes.inbox_endpoints(self._settings), *scopes.other_endpoints(self._context.settings)]
        _raise_any(checking.scope_problems(self._context, checking.missing_scopes(self._client, used)))
        return tr("The app has what it needs.")

    def _connection(self) -> str:
        ticket = self._client.access.socket_ticket(self._client.access.login())
        _expect("service_id=" in str(ticket.get("URL")))
        return tr("Feishu offers a long connection.")

    def _events(self) -> str:
        if self._context.state.get(EVENTS_ARRIVE) != self._settings.app_id:
            raise _no_message_yet()
        return tr("Messages arrive as events.")

    def _identity(self) -> str:
        if not (known := writers(self._context)):
            raise _no_message_yet()
        _expect(self._settings.user_id in known)
        return tr("feishu.user_id is the id of someone who has written to the bot.")

    def _history(self) -> str:
        messages = self._messages
        _expect(all(message.created_ms and message.chat_id for message in messages))
        kinds = ", ".join(
            f"{kind} {count}" for kind, count in Counter(m.kind for m in messages).most_common()
        )
        named = sum(bool(message.sender_name) for message in messages)
        return tr("Messages: {kinds}. With their sender's name: {named}.", kinds=kinds, named=named)

    def _start_time(self) -> str:
        newest = self._messages[0]
        second = newest.created_ms // 1000
        before, after = (self._list(newest.chat_id, {"start_time": second + step}) for step in (-1, 2))
        _expect(newest.id in [each.id for each in before] and newest.id not in [each.id for each in after])
        return tr("History is filtered by whole seconds.")

    def _bundle(self) -> str:
        if not (bundle := next((each for each in self._messages if each.kind == "merge_forward"), None)):
            raise UntriedError(tr("Forward several messages to the bot as one, and run this again."))
        items = items_of([self._client.call(endpoints.GET_MESSAGE, message_id=bundle.id)])
        _expect(bool(count := sum(bool(from_history(item).upper_id) for item in items)))
        return tr("A forwarded bundle gives its messages: {count}.", count=count)

    def _download(self) -> str:
        for message in self._messages:
            if message.kind == "image" and (images := render(message).attachments):
                ids = {"message_id": message.id, "key": images[0].key}
                file = self._client.download(endpoints.GET_RESOURCE, {"type": "image"}, bulk=False, **ids)
                _expect(bool(file.body))
                return tr("A picture of {size:,} bytes was downloaded.", size=len(file.body))
        raise UntriedError(tr("Send the bot a picture, and run this again."))

    def _refresh(self) -> str:
        """Refresh twice, since only the second time shows that a reply brings the next refresh token."""
        self._require_user()
        grant = self._client.grant
        for _ in range(2):
            grant.drop(grant.token())
            grant.token()
        return tr("Your tokens were renewed twice.")

    def _user_scopes(self) -> str:
        self._require_user()
        _raise_any(checking.document_problems(self._context))
        return tr("Your authorisation covers all that the mirror reads.")

    def _library(self) -> str:
        space = part(self._as_user(endpoints.SPACE, space=PERSONAL_LIBRARY), "space")
        _expect(bool(space.get("space_id")))
        return tr("Your personal library is found. Pages listed: {count}.", count=len(self._nodes))

    def _drive(self) -> str:
        count = len(items_of([self._as_user(endpoints.FOLDER)]))
        return tr("The top of your Drive is listed. Entries: {count}.", count=count)

    def _document(self) -> str:
        if not (node := next((node for node in self._nodes if node.get("obj_type") == "docx"), None)):
            raise UntriedError(tr("Put a document at the top of your personal library, and run this again."))
        blocks = items_of([self._as_user(endpoints.BLOCKS, token=str(node.get("obj_token")))])
        _expect(bool(blocks) and blocks[0].get("block_id") == node.get("obj_token"))
        return tr("A document gives its blocks: {count}.", count=len(blocks))

    def _quota(self) -> str:
        raise UntriedError(
            tr(
                "kbtray has counted {count:,} calls this month. Compare that with Feishu's admin console.",
                count=self._client.budget.used,
            )
        )

    @cached_property
    def _messages(self) -> list[Message]:
        """Return the latest messages of the first few chats, each chat's newest first."""
        chats = self._settings.inbox_chats[:_MOST_CHATS]
        if not (messages := [message for chat in chats for message in self._list(chat, FULL_FORM)]):
            raise _no_message_yet()
        return messages

    @cached_property
    def _nodes(self) -> list[Json]:
        return items_of([self._as_user(endpoints.NODES, space=PERSONAL_LIBRARY)])

    def _list(self, chat_id: str, more: Query) -> list[Message]:
        query = {
            "container_id_type": "chat",
            "container_id": chat_id,
            "sort_type": "ByCreateTimeDesc",
            **more,
        }
        page = next(self._client.pages(endpoints.LIST_MESSAGES, query))
        return list(map(from_history, items_of([page])))

    def _as_user(self, endpoint: endpoints.Endpoint, **path: str) -> Json:
        self._require_user()
        return self._client.for_documents().call(endpoint, None, None, bulk=False, **path)

    def _require_user(self) -> None:
        if not self._settings.as_user:
            raise UntriedError(tr("First run: kbtray feishu authorize"))


def _expect(holds: bool) -> None:
    if not holds:
        raise KbtrayError(tr("Feishu's reply is not what kbtray assumes."))


def _raise_any(problems: list[str]) -> None:
    if problems:
        raise KbtrayError(" ".join(problems))


def _no_message_yet() -> UntriedError:
    return UntriedError(tr("Send the bot a message while kbtray is running, and run this again."))


def _without_feishus_words(error: KbtrayError) -> str:
    """Return an error's message. That of an unknown refusal is Feishu's own and could quote anything."""
    if type(error) is RefusalError:
        return tr(
            "Feishu refused with code {number}: {cause}", number=error.number, cause=f"HTTP {error.status}"
        )
    return str(error)

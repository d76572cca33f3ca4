"""This module catches up with a chat by reading its history.

Nothing else moves a chat's cursor, and it moves only past messages that are safely on disk.
"""

from collections.abc import Mapping
from enum import Enum, auto

import msgspec

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.api.budget import ReserveError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import LIST_MESSAGES
from kbtray.feishu.api.refusals import RefusalError, SetupError
from kbtray.feishu.api.shapes import Query
from kbtray.feishu.inbox.arrivals import accept, start_ms
from kbtray.feishu.inbox.fetching import FLAT_FORM, FULL_FORM, may_be_the_forms_fault, messages_in
from kbtray.feishu.inbox.message import Message
from kbtray.jobs.state import StateKey

_OVERLAP_SECONDS = 120  # A message may appear in the history after a later one.
_SETTLE_SECONDS = 900  # After this long no message is still on its way, so the overlap is not read again.
# A page costs one call however full it is, so the latest messages are read again, for edits and new threads.
_REREAD = 30
_REMEMBERED_THREADS = 200
_HOT_SECONDS = 3600
_OLDEST_FIRST = {"sort_type": "ByCreateTimeAsc"}
_BEFORE_JOINING = 230073  # This is Feishu's code for a thread from before the bot joined.


class Depth(Enum):
    """A Depth says how many of the known threads a poll lists again. Each of them costs a call."""

    ROUTINE = auto()
    CATCH_UP = auto()  # Events may have been missed.
    ON_REQUEST = auto()


class _Thread(msgspec.Struct, array_like=True):
    """A _Thread records when a thread last had a message, and when its replies were last listed."""

    active_ms: int
    listed_at: float = 0
    is_backlog: bool = False


class _Position(msgspec.Struct):
    """A _Position records how far a chat has been read. It is stored, so its fields must not be renamed."""

    since_ms: int = 0
    is_read: bool = False
    latest_ms: list[int] = []  # the times of the latest messages, of which the last is the cursor
    moved_at: float = 0
    is_settled: bool = False
    threads: dict[str, _Thread] = {}


_POSITION = StateKey("feishu.chat.{}", _Position, _Position())


def forget(context: Context, chat_id: str) -> None:
    """Forget how far a chat has been read, so that the next poll reads all of it."""
    context.state.reset(_POSITION.of(chat_id))


class ChatReader:
    """A ChatReader polls one chat once. It queues the new and edited messages, and lists them in `news`."""

    def __init__(self, context: Context, chat_id: str) -> None:
        self.news: list[Message] = []
        self._context = context
        self._chat_id = chat_id
        self._client = client_of(context)
        self._position = context.state.get(_POSITION.of(chat_id))
        since = start_ms(context.settings.feishu.since)
        if since < self._position.since_ms or not self._position.is_read:
            self._position = _Position()
        self._position.since_ms = since  # A later date is kept too, so that moving it back is noticed.

    def catch_up(self, depth: Depth, heard_threads: Mapping[str, int]) -> None:
        """Read the chat, and then the threads that are due. `heard_threads` has the time of each one's latest event."""
        self._list_chat()
        for thread_id, active_ms in heard_threads.items():
            self._record_thread(thread_id, active_ms, is_backlog=False)
        self._save()
        try:
            for thread_id in self._threads_to_list(depth):
                self._list_thread(thread_id)
        finally:
            self._save()

    def _list_chat(self) -> None:
        position, now = self._position, self._client.clock.now()
        is_backlog, start = not position.is_read, position.since_ms // 1000
        if position.latest_ms:
            overlap = 0 if position.is_settled else _OVERLAP_SECONDS
            start = max(start, min(position.latest_ms[0] // 1000, position.latest_ms[-1] // 1000 - overlap))
        query = {"container_id_type": "chat", "container_id": self._chat_id}
        if start:
            query["start_time"] = str(start - 1)  # Feishu may leave out the second that is named.
        times = []
        for message in self._list(query, is_backlog=is_backlog, bulk=False):
            times.append(message.created_ms)
            if message.thread_id:
                self._record_thread(message.thread_id, message.created_ms, is_backlog=is_backlog)
        # A time from the future would carry the cursor past messages that are still to come.
        horizon = (self._client.clock.now() + _OVERLAP_SECONDS / 2) * 1000
        latest = sorted(time for time in times if 0 < time <= horizon)[-_REREAD:] or position.latest_ms
        if latest[-1:] != position.latest_ms[-1:]:
            position.moved_at = now
        position.is_settled = now - position.moved_at > _SETTLE_SECONDS
        position.latest_ms, position.is_read = latest, True

    def _list_thread(self, thread_id: str) -> None:
        thread, now = self._position.threads[thread_id], self._client.clock.now()
        query = {"container_id_type": "thread", "container_id": thread_id}
        can_wait = thread.is_backlog or bool(thread.listed_at)
        try:
            replies = self._list(query, is_backlog=thread.is_backlog, bulk=can_wait)
        except ReserveError:
            return
        except RefusalError as error:
            if isinstance(error, SetupError) and error.number != _BEFORE_JOINING:
                raise
            replies = []  # One unreadable thread must not block the rest.
        thread.active_ms = max([thread.active_ms, *(reply.created_ms for reply in replies)])
        thread.listed_at, thread.is_backlog = now, False

    def _list(self, query: Query, *, is_backlog: bool, bulk: bool) -> list[Message]:
        """List messages, and queue the new ones page by page. Return them all, without their content to save memory."""
        listed: dict[str, Message] = {}

        def read(form: Query) -> None:
            for page in self._client.pages(LIST_MESSAGES, {**query, **_OLDEST_FIRST, **form}, bulk=bulk):
                messages = messages_in(page, form)
                self.news += map(
                    Message.without_content, accept(self._context, messages, is_backlog=is_backlog)
                )
                listed.update((message.id, message.without_content()) for message in messages)

        try:
            read(FULL_FORM)
        except KbtrayError as error:
            if not may_be_the_forms_fault(error):
                raise
            # A page token may not suit another form, so the listing starts again where it broke off.
            reached = next(reversed(listed.values())).created_ms // 1000 if listed else 0
            if reached and query["container_id_type"] == "chat":
                query = {**query, "start_time": str(reached - 1)}
            read(FLAT_FORM)
        return list(listed.values())

    def _record_thread(self, thread_id: str, active_ms: int, *, is_backlog: bool) -> None:
        thread = self._position.threads.setdefault(thread_id, _Thread(active_ms, is_backlog=is_backlog))
        thread.active_ms = max(thread.active_ms, active_ms)

    def _threads_to_list(self, depth: Depth) -> list[str]:
        """Return every new thread, and as many known ones as the depth allows. Forget the oldest threads.

        A known thread is due once the time since its last listing is half of how long it had then been quiet.
        """
        now, threads = self._client.clock.now(), self._position.threads
        newest_first = sorted(threads, key=lambda name: -threads[name].active_ms)
        new = [name for name in newest_first if not threads[name].listed_at]
        known = [name for name in newest_first if threads[name].listed_at]
        for name in known[_REMEMBERED_THREADS:]:
            del threads[name]
        known = known[:_REMEMBERED_THREADS]

        def lateness(name: str) -> float:
            thread = threads[name]
            return (now - thread.listed_at) / max(10, (thread.listed_at - thread.active_ms / 1000) / 2)

        due = sorted((name for name in known if lateness(name) >= 1), key=lateness, reverse=True)
        if depth is Depth.ON_REQUEST:
            hot = [name for name in known if now - threads[name].active_ms / 1000 < _HOT_SECONDS]
            due += known[:20] + hot
        else:
            due = due[: 1 if depth is Depth.ROUTINE else 10]
        return list(dict.fromkeys([*new, *due]))

    def _save(self) -> None:
        self._context.state.set(_POSITION.of(self._chat_id), self._position)

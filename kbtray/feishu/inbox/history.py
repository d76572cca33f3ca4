"""Catching up with one chat from its history. Only this moves a cursor, and only past what is on disk."""

from collections.abc import Mapping
from enum import Enum, auto

import msgspec

from kbtray.context import Context
from kbtray.feishu.api.budget import ReserveError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import LIST_MESSAGES
from kbtray.feishu.api.refusals import RefusalError, SetupError
from kbtray.feishu.api.shapes import Query, items_of
from kbtray.feishu.inbox.arrivals import accept, start_ms
from kbtray.feishu.inbox.message import Message, from_history
from kbtray.feishu.inbox.notes import FULL_FORM
from kbtray.jobs.state import StateKey

_OVERLAP_SECONDS = 120  # a message may reach the history after a later one
_SETTLE_SECONDS = 900  # after this long none is late any more, and a burst need not be paid for at each poll
# A page costs one call however full it is, so the latest messages are read again, for edits and new threads.
_REREAD = 30
_REMEMBERED_THREADS = 200
_HOT_SECONDS = 3600


class Depth(Enum):
    """How many known threads are listed again. Each costs a call."""

    ROUTINE = auto()
    CATCH_UP = auto()  # events may have been missed
    ON_REQUEST = auto()


class _Thread(msgspec.Struct, array_like=True):
    active_ms: int
    listed_at: float = 0
    is_backlog: bool = False


class _Position(msgspec.Struct):
    since_ms: int = 0
    is_read: bool = False
    latest_ms: list[int] = []  # the last is the cursor
    moved_at: float = 0
    is_settled: bool = False
    threads: dict[str, _Thread] = {}


_POSITION = StateKey("feishu.chat.{}", _Position, _Position())


def forget(context: Context, chat_id: str) -> None:
    """The next poll reads the whole chat."""
    context.state.reset(_POSITION.of(chat_id))


class ChatReader:
    def __init__(self, context: Context, chat_id: str) -> None:
        self.news: list[Message] = []
        self._context = context
        self._chat_id = chat_id
        self._client = client_of(context)
        self._position = context.state.get(_POSITION.of(chat_id))
        since = start_ms(context.settings.feishu.since)
        if since < self._position.since_ms or not self._position.is_read:
            self._position = _Position()
        self._position.since_ms = since  # a later one too, so that moving it back reads what it skipped

    def catch_up(self, depth: Depth, heard_threads: Mapping[str, int]) -> None:
        """`heard_threads` are those that events have shown to be active, and when."""
        self._list_chat()
        for thread_id, active_ms in heard_threads.items():
            self._notice(thread_id, active_ms, is_backlog=False)
        self._save()
        try:
            for thread_id in self._threads_to_list(depth):
                self._list_thread(thread_id)
        finally:
            self._save()

    def _list_chat(self) -> None:
        position, now = self._position, self._client.clock.now()
        is_backlog, start = not position.is_read, start_ms(self._context.settings.feishu.since) // 1000
        if position.latest_ms:
            overlap = 0 if position.is_settled else _OVERLAP_SECONDS
            start = max(start, min(position.latest_ms[0] // 1000, position.latest_ms[-1] // 1000 - overlap))
        # One second more, since the bound may be exclusive.
        query = {"container_id_type": "chat", "container_id": self._chat_id} | (
            {"start_time": str(start - 1)} if start else {}
        )
        times = []
        for message in self._list(query, is_backlog=is_backlog, bulk=False):
            times.append(message.created_ms)
            if message.thread_id:
                self._notice(message.thread_id, message.created_ms, is_backlog=is_backlog)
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
        try:
            replies = self._list(
                query, is_backlog=thread.is_backlog, bulk=thread.is_backlog or bool(thread.listed_at)
            )
        except ReserveError:
            return
        except SetupError as error:
            if error.number != 230073:  # one thread from before the bot joined must not block the rest
                raise
            replies = []
        except RefusalError:
            replies = []
        thread.active_ms = max([thread.active_ms, *(reply.created_ms for reply in replies)])
        thread.listed_at, thread.is_backlog = now, False

    def _list(self, query: Query, *, is_backlog: bool, bulk: bool) -> list[Message]:
        """The messages, less their content, once all are on disk."""
        listed: list[Message] = []
        for page in self._client.pages(
            LIST_MESSAGES, {**query, "sort_type": "ByCreateTimeAsc", **FULL_FORM}, bulk=bulk
        ):
            messages = [from_history(item) for item in items_of([page])]
            self.news += map(_slim, accept(self._context, messages, is_backlog=is_backlog))
            listed += map(_slim, messages)
        return listed

    def _notice(self, thread_id: str, active_ms: int, *, is_backlog: bool) -> None:
        thread = self._position.threads.setdefault(thread_id, _Thread(active_ms, is_backlog=is_backlog))
        thread.active_ms = max(thread.active_ms, active_ms)

    def _threads_to_list(self, depth: Depth) -> list[str]:
        """Every new one. A known one is due when half as long has passed as it had then been quiet."""
        now, threads = self._client.clock.now(), self._position.threads
        newest_first = sorted(threads, key=lambda name: -threads[name].active_ms)
        known = [name for name in newest_first if threads[name].listed_at]
        for name in known[_REMEMBERED_THREADS:]:
            del threads[name]
        known = known[:_REMEMBERED_THREADS]

        def lateness(name: str) -> float:
            thread = threads[name]
            return (now - thread.listed_at) / max(10, (thread.listed_at - thread.active_ms / 1000) / 2)

        due = sorted((name for name in known if lateness(name) >= 1), key=lateness, reverse=True)
        if depth is Depth.ON_REQUEST:
            due += known[:20] + [
                name for name in known if now - threads[name].active_ms / 1000 < _HOT_SECONDS
            ]
        else:
            due = due[: 1 if depth is Depth.ROUTINE else 10]
        return list(
            dict.fromkeys(
                [*(name for name in newest_first if name in threads and not threads[name].listed_at), *due]
            )
        )

    def _save(self) -> None:
        self._context.state.set(_POSITION.of(self._chat_id), self._position)


def _slim(message: Message) -> Message:
    return msgspec.structs.replace(message, content="")

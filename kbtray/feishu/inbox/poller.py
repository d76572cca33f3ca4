"""This module runs the inbox's thread. Events deliver messages at once, and polls find whatever the events missed."""

import logging
import threading
from collections import defaultdict, deque
from contextlib import suppress
from typing import Any

from kbtray.capture.source import Source, SourceState
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, OfflineError, PassingError, StorageError, own_fault
from kbtray.core.events import JobEnded, SettingsChanged
from kbtray.core.i18n import tr
from kbtray.feishu.api.budget import BudgetError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.inbox import first_message, job_kinds
from kbtray.feishu.inbox.arrivals import accept
from kbtray.feishu.inbox.connection import LongConnection
from kbtray.feishu.inbox.direct import notice_writer, unclaimed
from kbtray.feishu.inbox.history import Depth
from kbtray.feishu.inbox.message import from_event
from kbtray.feishu.inbox.notes import scan_once
from kbtray.feishu.inbox.pacing import Pacer
from kbtray.feishu.inbox.rounds import PollRound, no_chats, poll_chats, resume_jobs
from kbtray.jobs.state import StateKey
from kbtray.settings.credentials import KeychainError

log = logging.getLogger(__name__)

MESSAGE_EVENT = "im.message.receive_v1"
EVENTS_ARRIVE = StateKey("feishu.events_arrive", str, "")  # the id of the app whose events do arrive
_TICK_SECONDS = 15  # how soon waking from sleep is noticed
_SLEPT_SECONDS = 30
_MONTH_SECONDS = 31 * 86400
_EVENT_GRACE_MS = 5000
_REMEMBERED_EVENTS = 200
_FIRST_RETRY, _LONGEST_RETRY = 5, 600
_QUIET_FAILURES = 2  # This many passing failures in a row are not shown to the user.
_COSTLY_FAILURES = 5  # After this many, a failing poll that spends calls is no longer retried early.


class Poller(Source):
    """The Poller is the inbox's source. Its thread holds the long connection, and decides when to poll."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._client = client_of(context)
        self._pacer = Pacer(self._client.clock.now())
        self._connection: LongConnection | None = None
        self._connected_at: float | None = None
        # A socket connects even if the app subscribes to nothing, or another computer takes half the events.
        self._events_arrive = False
        self._heard_threads: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._heard_ids: deque[str] = deque(maxlen=_REMEMBERED_EVENTS)
        self._settings: object = None
        self._app: object = None
        self._wanted: Depth | None = None
        self._failures = 0
        self._retry_at: float | None = None
        self._problem = ""
        self._woken = threading.Event()
        self._is_stopped = False

    def start(self) -> None:
        threading.Thread(target=self.run, name="feishu poller", daemon=True).start()

    def run(self) -> None:
        """Poll until stopped. A wait that lasts far longer than it should means that the computer has slept."""
        events, now = self.context.events, self._client.clock.now
        events.subscribe(SettingsChanged, self._wake)
        events.subscribe(JobEnded, self._on_job_ended)
        with suppress(KbtrayError):
            scan_once(self.context.vault)  # The first message should not have to wait for this.
        while not self._is_stopped:
            self._woken.clear()
            try:
                wait = min(self.step(), _TICK_SECONDS)
            except StorageError as error:
                self.report(SourceState(self.state().detail, str(error)))
                wait = _TICK_SECONDS
            except Exception as error:
                log.exception("The Feishu poller met a fault, and carries on")
                self.report(SourceState(self.state().detail, own_fault(error)))
                wait = _LONGEST_RETRY
            before = now()
            self._woken.wait(wait)
            if not -_SLEPT_SECONDS < now() - before < wait + _SLEPT_SECONDS:
                self.on_wake_from_sleep()
        events.unsubscribe(self._wake)
        events.unsubscribe(self._on_job_ended)
        self.stop()

    def stop(self) -> None:
        self._is_stopped = True
        if self._connection:
            self._connection.stop()
        self._wake()

    def check_now(self) -> None:
        self._wanted = Depth.ON_REQUEST
        self._retry_connection()
        self._wake()

    def on_wake_from_sleep(self) -> None:
        self._failures, self._retry_at = 0, None
        self._pacer.polled_at = min(self._pacer.polled_at, self._client.clock.now())
        self._want_catch_up()
        if self._connection:
            self._connection.reconnect()

    def step(self) -> float:
        """Poll if it is time, and return the seconds until the next poll."""
        self._follow_settings()
        if self._seconds_to_poll() <= 0:
            self._poll()
        refusal = self._connection.refusal if self._connection else ""
        self.report(SourceState(self._detail(), self._problem or refusal or unclaimed(self.context)))
        return max(0, self._seconds_to_poll())

    def _follow_settings(self) -> None:
        """If the settings have changed, catch up soon, and connect again if they name another app."""
        settings = self.context.settings.feishu
        if settings == self._settings:
            return
        self._settings, self._failures, self._retry_at = settings, 0, None
        self._want_catch_up()
        if (app := (settings.base_url, settings.app_id, settings.long_connection)) != self._app:
            if self._connection:
                self._connection.stop()
            self._app, self._connection = app, None
            self._events_arrive = self.context.state.get(EVENTS_ARRIVE) == settings.app_id
            if settings.long_connection and settings.app_id:
                self._connection = LongConnection(self._client, self._on_event, self._on_connection)

    def _seconds_to_poll(self) -> float:
        now = self._client.clock.now()
        if self._wanted is Depth.ON_REQUEST:
            return 0
        if self._retry_at is not None:
            return self._retry_at - now
        has_events = self._connected_at is not None and self._events_arrive
        is_catching_up = self._wanted is not None
        interval = self._pacer.interval(self._rate(), has_events=has_events, is_catching_up=is_catching_up)
        return self._pacer.polled_at + interval - now

    def _poll(self) -> None:
        budget, clock = self._client.budget, self._client.clock
        depth, self._wanted = self._wanted or Depth.ROUTINE, None
        heard, self._heard_threads = self._heard_threads, defaultdict(dict)
        used, was_failing = budget.used, bool(self._failures or self._problem)
        outcome = poll_chats(self.context, depth, heard)
        cost = max(0, budget.used - used)
        self._pacer.record(clock.now(), cost, self._rate(), found_news=bool(outcome.news))
        if outcome.chats_read and (depth is not Depth.ROUTINE or (was_failing and not outcome.errors)):
            resume_jobs(self.context, on_request=depth is Depth.ON_REQUEST)
        if outcome.errors:
            for chat_id, threads in heard.items():
                self._heard_threads[chat_id] |= threads
        elif was_failing:
            self._retry_connection()
        self._judge_events(outcome)
        self._note_failures(outcome, cost)

    def _note_failures(self, outcome: PollRound, cost: int) -> None:
        """Decide what problem to show after a poll, and whether to try again before the pacer would."""
        settings, now = self.context.settings.feishu, self._client.clock.now()
        self._failures = self._failures + 1 if outcome.errors else 0
        may_pass = all(isinstance(error, PassingError | OfflineError) for error in outcome.errors)
        is_brief = may_pass and self._failures <= _QUIET_FAILURES
        self._problem = "" if is_brief else " ".join(outcome.problems)
        if not (outcome.errors or settings.inbox_chats or settings.direct_messages):
            self._problem = no_chats(settings)
        self._retry_at = None
        # While some chats are read, each poll costs calls, so one that is broken must not quicken the pace.
        is_cheap = not outcome.chats_read and (not cost or self._failures <= _COSTLY_FAILURES)
        if spent := next((error for error in outcome.errors if isinstance(error, BudgetError)), None):
            self._retry_at = now + spent.seconds
        elif any(isinstance(error, KeychainError) for error in outcome.errors):
            self._retry_at = now + _LONGEST_RETRY  # A locked keychain prompts the user at every try.
        elif outcome.errors and (is_brief or is_cheap):
            self._retry_at = now + min(_LONGEST_RETRY, _FIRST_RETRY * 2 ** min(self._failures - 1, 10))
        if self._retry_at is not None:
            self._want_catch_up()

    def _judge_events(self, outcome: PollRound) -> None:
        """Stop relying on events if a poll has found a message that an event should have brought."""
        if self._connected_at is not None:
            start = self._connected_at * 1000 + _EVENT_GRACE_MS
            end = self._client.clock.now() * 1000 - _EVENT_GRACE_MS
            # A poll also finds edits, and the rest of a message whose event held only a part.
            new = [each for each in outcome.news if not each.edited_ms and each.id not in self._heard_ids]
            if any(start < message.created_ms < end for message in new):
                self._trust_events(False)

    def _trust_events(self, arrive: bool) -> None:
        if arrive != self._events_arrive:
            self._events_arrive = arrive
            self.context.state.set(EVENTS_ARRIVE, self.context.settings.feishu.app_id if arrive else "")
            self._wake()

    def _on_event(self, payload: Any) -> None:
        if payload["header"]["event_type"] != MESSAGE_EVENT:
            return
        message = from_event(payload["event"])
        is_direct = payload["event"]["message"].get("chat_type") == "p2p"
        if is_direct and self.context.settings.feishu.direct_messages:
            notice_writer(self.context, message)
            self._wake()
        if message.chat_id in self.context.settings.feishu.inbox_chats:
            accept(self.context, [message], is_event=True)
            self._heard_ids.append(message.id)
            first_message.notice(self.context, message)
            if message.thread_id:
                self._heard_threads[message.chat_id][message.thread_id] = message.created_ms
        self._trust_events(True)

    def _on_connection(self, is_open: bool) -> None:
        self._connected_at = self._client.clock.now() if is_open else None
        if is_open:
            self._want_catch_up()
        self._wake()

    def _on_job_ended(self, event: JobEnded) -> None:
        if event.kind == job_kinds.POLL.name and self._problem:
            self.check_now()  # The command's poll may have found that the problem is over.

    def _retry_connection(self) -> None:
        if self._connection and self._connected_at is None:
            self._connection.retry()

    def _want_catch_up(self) -> None:
        self._wanted = self._wanted or Depth.CATCH_UP

    def _rate(self) -> float:
        """Return the calls a second that the budget can bear.

        The rate never exceeds the month's average, even if many calls are left, because other apps share the quota.
        """
        budget = self._client.budget
        return min(budget.left() / max(budget.seconds_left, 3600), budget.limit / _MONTH_SECONDS)

    def _detail(self) -> str:
        used, limit = self._client.budget.used, self.context.settings.feishu.monthly_calls
        way = tr("Connected") if self._connected_at is not None else tr("Polling")
        if not limit:
            return tr("{way} · {used:,} calls this month", way=way, used=used)
        return tr("{way} · {used:,} of {limit:,} calls this month", way=way, used=used, limit=limit)

    def _wake(self, *_: object) -> None:
        self._woken.set()

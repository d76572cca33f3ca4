"""This module decides when WeRead is synced, and says how that is going. The engine loads it, so it stays light."""

import time
from datetime import datetime

import msgspec

from kbtray.capture.books.feature import WEREAD
from kbtray.capture.books.job_kinds import SYNC_WEREAD, WeReadOrder
from kbtray.capture.source import Source, SourceState, is_due
from kbtray.context import Context
from kbtray.core.errors import ErrorCode
from kbtray.core.i18n import tr
from kbtray.jobs.kinds import JobState
from kbtray.jobs.state import StateKey


class Progress(msgspec.Struct, frozen=True):
    """Progress describes the last sync that went through to its end."""

    head: str = ""  # a hash of the first page of books
    time: float = 0
    books: int = 0
    added: int = 0  # highlights and thoughts
    wants_upgrade: bool = False


_PROGRESS = StateKey("weread.progress.{}", Progress, Progress())  # by vault
_QUEUED_AT = StateKey("weread.queued_at", float, 0.0)


class WeReadSource(Source):
    """This source queues a sync as often as the settings ask."""

    def tick(self) -> None:
        context = self.context
        if (
            is_due(context.state.get(_QUEUED_AT), context.settings.weread.minutes * 60)
            and not self._must_wait()
        ):
            queue_sync(context, asked=False)

    def check_now(self) -> None:
        queue_sync(self.context, asked=False)

    def stop(self) -> None:
        if not WEREAD.is_on(self.context.settings):
            start_afresh(self.context)

    def state(self) -> SourceState:
        return SourceState(describe(self.context))

    def _must_wait(self) -> bool:
        """Return whether a sync is under way, is waiting as WeRead asked, or has a key that cannot work."""
        return any(
            job.code is ErrorCode.WEREAD_KEY or (job.state is not JobState.FAILED and not job.attempts)
            for job in self.context.ledger.unfinished(SYNC_WEREAD)
        )


def progress_key(context: Context) -> StateKey[Progress]:
    return _PROGRESS.of(context.vault.cache_folder.name)


def queue_sync(context: Context, *, asked: bool) -> None:
    """Queue a sync. One that was `asked` for runs even while the switch is off."""
    context.ledger.add(SYNC_WEREAD.job(payload=WeReadOrder(asked)))
    context.state.set(_QUEUED_AT, time.time())


def start_afresh(context: Context) -> None:
    """Drop the last sync's problem, since the key or the switch has changed. The next tick then syncs."""
    context.ledger.cancel(SYNC_WEREAD.name)
    context.state.reset(_QUEUED_AT)


def describe(context: Context) -> str:
    """Return what the tray, the settings page and `kbtray status` say about WeRead."""
    if context.ledger.count(SYNC_WEREAD):
        return tr("Syncing…")
    if not (progress := context.state.get(progress_key(context))).time:
        return tr("Not synced yet")
    when = f"{datetime.fromtimestamp(progress.time):%m-%d %H:%M}"
    line = tr("Books: {count}, synced {time}", count=progress.books, time=when)
    return tr("{line}. WeRead asks for a newer kbtray", line=line) if progress.wants_upgrade else line

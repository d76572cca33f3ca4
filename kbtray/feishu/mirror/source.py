"""Syncs the subscriptions on a schedule. The ledger does the work, so this needs no thread."""

import time
from contextlib import suppress
from datetime import datetime

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.events import SourceChanged
from kbtray.core.i18n import tr
from kbtray.feature import SourceState
from kbtray.feishu.api.refusals import not_set_up
from kbtray.feishu.mirror import queueing
from kbtray.feishu.mirror.queueing import Order
from kbtray.vault.schedule_owner import is_keeper

_QUEUED_AT = "mirror-queued-at"


class MirrorSource:
    name = "mirror"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._is_on = False
        self._state = SourceState()

    def start(self) -> None:
        self._is_on = True
        self.tick()

    def stop(self) -> None:
        self._is_on = False

    def check_now(self) -> None:
        self.tick(is_asked=True)

    def state(self) -> SourceState:
        with suppress(KbtrayError):  # a missing vault is reported elsewhere
            return self._describe()
        return SourceState()

    def tick(self, *, is_asked: bool = False) -> None:
        if not self._is_on:
            return
        with suppress(KbtrayError):
            if self._context.settings.feishu.app_id and is_keeper(self._context.vault):
                self._queue_due(is_asked)
        if (state := self.state()) != self._state:
            self._state = state
            self._context.events.publish(SourceChanged(self.name))

    def _queue_due(self, is_asked: bool) -> None:
        context, now = self._context, time.time()
        earlier = context.ledger.recall(_QUEUED_AT, {})
        times = {root: earlier.get(root, 0) for root in queueing.subscribed_roots(context)}
        interval = self._interval()
        if due := [root for root, at in times.items() if is_asked or not 0 <= now - at < interval]:
            queueing.queue_sync(context, map(Order, due))
            context.ledger.remember(_QUEUED_AT, times | dict.fromkeys(due, now))

    def _interval(self) -> float:
        """Listing a wiki takes a call for each page with sub-pages, which every few hours could spend the month's."""
        from kbtray.feishu.api.client import client_of

        context = self._context
        cost = sum(plan.listing_calls for plan in self._plans())
        return max(context.settings.mirror.every_hours * 3600, client_of(context).budget.interval_for(cost))

    def _plans(self) -> list[queueing.Plan]:
        return [
            queueing.plan_of(self._context, Order(root)) for root in queueing.subscribed_roots(self._context)
        ]

    def _describe(self) -> SourceState:
        context = self._context
        if not context.settings.feishu.app_id:
            return SourceState(problem=str(not_set_up()))
        if not queueing.subscribed_roots(context):
            return SourceState(tr("No subscriptions"))
        if not is_keeper(context.vault):
            return SourceState(tr("Another computer keeps the schedule"))
        jobs = [job for job in context.ledger.unfinished() if job.kind in queueing.SYNC_KINDS]
        if left := sum(not job.error for job in jobs):
            return SourceState(tr("Syncing, {count} to go", count=left))
        if jobs:
            return SourceState(tr("Not synced: {count}. See the tray's problems.", count=len(jobs)))
        plans = self._plans()
        if not (last := max(plan.listed_at for plan in plans)):
            return SourceState(tr("Not synced yet"))
        count = sum(plan.documents for plan in plans)
        when = f"{datetime.fromtimestamp(last):%m-%d %H:%M}"
        return SourceState(tr("Documents: {count}, synced {time}", count=count, time=when))

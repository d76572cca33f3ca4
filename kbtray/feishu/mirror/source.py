"""This module syncs the mirror's subscriptions on a schedule. Jobs do the work, so it needs no thread."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import msgspec

from kbtray.capture.source import Source, SourceState, is_due
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.refusals import not_set_up
from kbtray.feishu.mirror.job_kinds import CAUSED_BY_LISTING, REPAIR_LINKS, TREE, Order
from kbtray.feishu.mirror.links import parse_link
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.jobs.state import StateKey
from kbtray.vault.schedule_owner import claim_schedules, is_scheduled_elsewhere


class Plan(msgspec.Struct):
    """A Plan says what the last listing of a root found, and what that cost."""

    documents: int = 0
    due: int = 0
    calls: int = 0  # Reading the documents that are due takes at least so many API calls.
    listing_calls: int = 0
    listed_at: float = 0


PLAN = StateKey("mirror-plan {}", Plan, Plan())  # by `Order.key`
_QUEUED_AT = StateKey("mirror-queued-at", dict[str, float], {})  # by root


def subscribed_roots(context: Context) -> list[str]:
    urls = context.settings.table(MirrorSettings).subscriptions
    return list(dict.fromkeys(parse_link(url).url for url in urls))


def queue_listings(context: Context, orders: Sequence[Order]) -> None:
    """Queue these orders, and count the time to their roots' next scheduled sync from now."""
    context.ledger.add(*(order.job() for order in orders))
    subscribed = subscribed_roots(context)
    times = {root: then for root, then in context.state.get(_QUEUED_AT).items() if root in subscribed}
    context.state.set(_QUEUED_AT, times | {order.root: time.time() for order in orders})


class MirrorSource(Source):
    """This source queues a listing of each subscription every few hours."""

    def check_now(self) -> None:
        self.tick(is_asked=True)

    def state(self) -> SourceState:
        with suppress(KbtrayError):  # The engine reports a missing vault.
            return self._describe()
        return SourceState()

    def tick(self, *, is_asked: bool = False) -> None:
        if self.context.settings.feishu.app_id and claim_schedules(self.context.vault):
            self._queue_due(is_asked)
        self.report(self.state())

    def _queue_due(self, is_asked: bool) -> None:
        context, interval = self.context, self._interval()
        times = context.state.get(_QUEUED_AT)
        if due := [
            root for root in subscribed_roots(context) if is_asked or is_due(times.get(root, 0), interval)
        ]:
            queue_listings(context, [Order(root) for root in due])

    def _interval(self) -> float:
        """Return the seconds between listings. Those of a large wiki could otherwise spend the month's calls."""
        cost = sum(plan.listing_calls for plan in self._plans())
        wanted = self.context.settings.table(MirrorSettings).every_hours * 3600
        return max(wanted, client_of(self.context).budget.interval_for(cost))

    def _plans(self) -> list[Plan]:
        return [self.context.state.get(PLAN.of(Order(root).key)) for root in subscribed_roots(self.context)]

    def _describe(self) -> SourceState:
        context = self.context
        if not context.settings.feishu.app_id:
            return SourceState(problem=str(not_set_up()))
        if not subscribed_roots(context):
            return SourceState(tr("No subscriptions"))
        if is_scheduled_elsewhere(context.vault):
            return SourceState(tr("Another computer keeps the schedule"))
        kinds = (TREE, *CAUSED_BY_LISTING, REPAIR_LINKS)
        if left := context.ledger.count(*kinds):
            return SourceState(tr("Syncing, {count} to go", count=left))
        if failed := context.ledger.count(*kinds, has_error=True):
            return SourceState(tr("Not synced: {count}. See the tray's problems.", count=failed))
        plans = self._plans()
        if not (last := max(plan.listed_at for plan in plans)):
            return SourceState(tr("Not synced yet"))
        count = sum(plan.documents for plan in plans)
        when = f"{datetime.fromtimestamp(last):%m-%d %H:%M}"
        return SourceState(tr("Documents: {count}, synced {time}", count=count, time=when))

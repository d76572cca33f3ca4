"""This module decides when the Bitable is synced, and says how that is going."""

import time
from datetime import datetime

from kbtray.capture.source import Source, SourceState, is_due
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.events import SourceChanged
from kbtray.core.i18n import tr
from kbtray.feishu.api.client import client_of
from kbtray.feishu.bitable.feature import BITABLE
from kbtray.feishu.bitable.job_kinds import SYNC, TableSyncOrder
from kbtray.feishu.bitable.report import SyncReport, last_report, no_table
from kbtray.feishu.bitable.sync import sync
from kbtray.jobs.state import StateKey
from kbtray.vault.schedule_owner import claim_schedules, is_scheduled_elsewhere

_PACE = StateKey("bitable_pace", tuple[float, float], (0, 1))  # when the last sync began, and the usual calls
_WEIGHT = 0.25  # The latest sync counts this much in the usual number of calls.


class BitableSource(Source):
    """This source queues a sync as often as the settings ask, if the month's API calls allow it."""

    def check_now(self) -> None:
        if self._is_ready():
            self.context.ledger.add(SYNC.job(payload=TableSyncOrder(asked=True)))

    def state(self) -> SourceState:
        try:
            return state_of(self.context)
        except KbtrayError:
            return SourceState()  # The engine reports a missing vault.

    def tick(self) -> None:
        context = self.context
        if self._is_ready() and claim_schedules(context.vault):
            last_start, cost = context.state.get(_PACE)
            affordable = client_of(context).budget.interval_for(cost)
            if is_due(last_start, max(affordable, context.settings.bitable.minutes * 60)):
                context.ledger.add(SYNC.job())

    def _is_ready(self) -> bool:
        return bool(self.context.settings.bitable.url) and not self.context.ledger.count(SYNC)


def sync_table(context: Context, _: str, order: TableSyncOrder) -> None:
    """Sync the table, unless the schedule asked for that and has since been switched off or taken over."""
    settings = context.settings
    if not settings.bitable.url:
        return
    if not (order.asked or (BITABLE.is_on(settings) and claim_schedules(context.vault))):
        return
    start, cost = time.time(), context.state.get(_PACE)[1]
    context.state.set(_PACE, (start, cost))
    report = SyncReport(settings.bitable.url)
    try:
        sync(context, report, full=order.full)
    finally:
        if not order.asked:  # A first or full sync says nothing about the usual cost.
            context.state.set(_PACE, (start, cost + _WEIGHT * (max(1, report.calls) - cost)))
    context.events.publish(SourceChanged())


def state_of(context: Context) -> SourceState:
    """Return what the tray and the settings page say about the table."""
    if not context.settings.bitable.url:
        return SourceState(problem=no_table())
    if is_scheduled_elsewhere(context.vault):
        return SourceState(tr("Another computer syncs the table"))
    if not (report := last_report(context)):
        return SourceState(tr("Not synced yet"))
    when = f"{datetime.fromtimestamp(report.time):%m-%d %H:%M}"
    detail = tr("Rows: {count}, synced {time}", count=report.rows, time=when)
    return SourceState(detail, next(iter(report.problems), ""))

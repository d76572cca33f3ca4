"""The table as a source: when to sync, and how it is going."""

import time
from datetime import datetime

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.events import SourceChanged
from kbtray.core.i18n import tr
from kbtray.feature import SourceState
from kbtray.feishu.bitable.orders import SYNC
from kbtray.feishu.bitable.report import SyncReport, last_report
from kbtray.jobs.ledger import Job
from kbtray.vault.schedule_owner import is_keeper, keeper

_PACE = "bitable_pace"
_WEIGHT = 0.25  # of the latest sync in the average cost


class BitableSource:
    name = "bitable"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._is_on = False

    def start(self) -> None:
        self._is_on = True

    def stop(self) -> None:
        self._is_on = False

    def check_now(self) -> None:
        if self._context.settings.bitable.url and self._is_idle():
            self._context.ledger.add(Job(SYNC, SYNC, {"asked": True}))

    def state(self) -> SourceState:
        try:
            return state_of(self._context)
        except KbtrayError:
            return SourceState()  # a missing vault is reported by the engine

    def keep_schedule(self) -> None:
        context = self._context
        if self._is_on and context.settings.bitable.url and self._is_idle() and is_keeper(context.vault):
            last_start, cost = context.ledger.recall(_PACE, (0, 1))
            if not 0 <= time.time() - last_start < self._interval(cost):
                context.ledger.add(Job(SYNC, SYNC))

    def run(self, job: Job) -> None:
        from kbtray.feishu.bitable.sync import sync

        context, is_asked = self._context, job.payload.get("asked")
        settings = context.settings
        if not settings.bitable.url or not (
            is_asked or (settings.sources.bitable and is_keeper(context.vault))
        ):
            return
        start, cost = time.time(), context.ledger.recall(_PACE, (0, 1))[1]
        context.ledger.remember(_PACE, (start, cost))
        report = SyncReport(settings.bitable.url)
        try:
            sync(context, report, full=job.payload.get("full", False))
        finally:
            if not is_asked:  # a first or full sync says nothing about the usual cost
                context.ledger.remember(_PACE, (start, cost + _WEIGHT * (max(1, report.calls) - cost)))
        context.events.publish(SourceChanged(self.name))

    def _is_idle(self) -> bool:
        return all(job.error for job in self._context.ledger.about([SYNC]))

    def _interval(self, cost: float) -> float:
        from kbtray.feishu.api.client import client_of

        paced = client_of(self._context).budget.interval_for(cost)
        return max(paced, self._context.settings.bitable.minutes * 60)


def state_of(context: Context) -> SourceState:
    if not context.settings.bitable.url:
        return SourceState(
            problem=tr("There is no table yet. Open the settings, or run: kbtray feishu bitable")
        )
    if is_kept_elsewhere(context):
        return SourceState(tr("Another computer syncs the table"))
    if not (report := last_report(context)):
        return SourceState(tr("Not synced yet"))
    when = f"{datetime.fromtimestamp(report.time):%m-%d %H:%M}"
    detail = tr("Rows: {count}, synced {time}", count=report.rows, time=when)
    return SourceState(detail, next(iter(report.problems), ""))


def is_kept_elsewhere(context: Context) -> bool:
    return keeper(context.vault) not in (None, context.vault.computer)

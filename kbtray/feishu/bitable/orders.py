"""This module lets the command and the settings page order a Bitable job, and wait until the engine has done it."""

from collections.abc import Callable, Collection, Sequence

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.bitable.job_kinds import CONNECT, SYNC, ConnectOrder, TableSyncOrder
from kbtray.feishu.bitable.report import SHARE_WARNINGS, SyncReport, last_report, no_table
from kbtray.jobs.kinds import Job

Finish = Callable[[Collection[str]], object]  # It waits for the jobs that have these keys.


def connect_table(
    context: Context, finish: Finish, *, url: str = "", is_new: bool = False, members: Sequence[str] = ()
) -> list[str]:
    """Adopt, make or share a table, and return a warning for each member that Feishu declined to add.

    A failed job is cancelled, so that no table appears hours after the error.
    """
    try:
        _run(context, finish, CONNECT.job(payload=ConnectOrder(url, is_new, tuple(members))))
    finally:
        context.ledger.cancel(CONNECT.name)
    return context.state.get(SHARE_WARNINGS)


def sync_now(context: Context, finish: Finish, *, full: bool = False) -> SyncReport:
    """Sync the table. If new rows held links, wait for those and sync again, so that their titles reach the table."""
    report = _sync(context, finish, full=full)
    if report.captured:
        finish(report.captured)
        later = _sync(context, finish, full=False)
        for count in ("rows_added", "rows_updated", "rows_removed", "notes_updated", "captured", "calls"):
            setattr(later, count, getattr(report, count) + getattr(later, count))
        return later
    return report


def _sync(context: Context, finish: Finish, *, full: bool) -> SyncReport:
    _run(context, finish, SYNC.job(payload=TableSyncOrder(asked=True, full=full)))
    if not (report := last_report(context)):
        raise KbtrayError(no_table())
    return report


def _run(context: Context, finish: Finish, job: Job) -> None:
    context.ledger.add(job)
    finish([job.key])
    if error := context.ledger.error_about([job.key]):
        raise KbtrayError(error)

"""What the command and the settings page ask for. The engine does it, in whichever process that is."""

from collections.abc import Callable, Collection, Sequence

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.bitable.job_kinds import CONNECT, SYNC, ConnectOrder, TableSyncOrder
from kbtray.feishu.bitable.report import SyncReport, last_report
from kbtray.jobs.kinds import Job

Finish = Callable[[Collection[str]], object]  # waits for the jobs with these keys


def connect_table(
    context: Context, finish: Finish, *, url: str = "", is_new: bool = False, members: Sequence[str] = ()
) -> None:
    try:
        _run(context, finish, CONNECT.job(payload=ConnectOrder(url, is_new, tuple(members))))
    finally:
        context.ledger.cancel(
            CONNECT.name
        )  # a table must not appear hours after the user was told of a failure


def sync_now(context: Context, finish: Finish, *, full: bool = False) -> SyncReport:
    """Waits for the links in new rows too, so that their titles reach the table."""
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
        raise KbtrayError(tr("There is no table yet. Open the settings, or run: kbtray feishu bitable"))
    return report


def _run(context: Context, finish: Finish, job: Job) -> None:
    context.ledger.add(job)
    finish([job.key])
    if error := context.ledger.error_about([job.key]):
        raise KbtrayError(error)

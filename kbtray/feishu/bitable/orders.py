"""What the command and the settings page ask for. The engine does it, in whichever process that is."""

from collections.abc import Callable, Collection, Sequence

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.bitable.report import SyncReport, last_report
from kbtray.jobs.ledger import Job

SYNC, CONNECT = "bitable", "bitable-connect"  # the kinds of job, and their keys

Finish = Callable[[Collection[str]], object]  # waits for the jobs with these keys


def connect_table(
    context: Context, finish: Finish, *, url: str = "", is_new: bool = False, members: Sequence[str] = ()
) -> None:
    try:
        _run(context, finish, Job(CONNECT, CONNECT, {"url": url, "is_new": is_new, "members": members}))
    finally:
        context.ledger.cancel(CONNECT)  # a table must not appear hours after the user was told of a failure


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
    _run(context, finish, Job(SYNC, SYNC, {"asked": True, "full": full}))
    if not (report := last_report(context)):
        raise KbtrayError(tr("There is no table yet. Open the settings, or run: kbtray feishu bitable"))
    return report


def _run(context: Context, finish: Finish, job: Job) -> None:
    context.ledger.add(job)
    finish([job.key])
    for left in context.ledger.about([job.key]):
        if left.error:
            raise KbtrayError(left.error)

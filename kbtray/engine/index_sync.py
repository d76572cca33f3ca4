"""This module brings the whole index up to date: as a job of the engine, and for a command that waits for it."""

from collections.abc import Callable
from contextlib import closing

from kbtray.app import App
from kbtray.capture.intake import adopt_unfinished
from kbtray.context import Context
from kbtray.engine.job_waiter import JobWaiter
from kbtray.index.indexer import Indexer
from kbtray.index.job_kinds import MERGE, IndexOrder
from kbtray.jobs.kinds import Job
from kbtray.processes import ipc

ShowProgress = Callable[[int, int], object]  # It is given the notes done, and the notes in all.


def scan_and_index(context: Context, _: str, order: IndexOrder) -> None:
    """Index the vault. The same scan shows which pending notes have lost their jobs, and those are queued again."""
    context.shared(Indexer).sync(order, lambda: adopt_unfinished(context, on_request=False))


def catch_up(app: App, show: ShowProgress = lambda *_: None) -> str:
    """Have the index follow the vault, whether or not a tray or daemon is doing so. Return any error."""
    if ipc.notify(app.folders.data, ipc.ENGINE, "flush"):
        return ""
    app.vault.layout.check()
    # The index is always verified, since damage can read as a missing word.
    return wait_for_index(app, app.indexer.request_sync(verify=True), show, patient=False)


def wait_for_index(app: App, job: Job, show: ShowProgress, *, patient: bool = True) -> str:
    """Wait for one of the index's jobs, and return its error if it failed."""
    keys = [job.key, MERGE.name]  # With no tray or daemon, nothing else would ever merge.
    with closing(JobWaiter(app)) as waiter:
        waiter.finish(keys, lambda _: show(*app.indexer.progress(job.kind)), patient=patient)
    return app.ledger.error_about([job.key])

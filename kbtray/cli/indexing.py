"""Bringing the index up to date for a command."""

from contextlib import closing
from typing import TYPE_CHECKING

from kbtray.cli.console import ProgressBar, warn
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

if TYPE_CHECKING:
    from kbtray.app import App
    from kbtray.jobs.ledger import Job


def catch_up(app: "App") -> None:
    """Have the index follow the vault, whether or not a tray or daemon is doing so."""
    from kbtray.processes import ipc

    if not ipc.notify(app.folders.data, ipc.ENGINE, "flush"):
        app.vault.layout.check()
        sync(app, patient=False)


def sync(app: "App", *, rebuild: bool = False, patient: bool = True) -> None:
    # Always verified, since damage can read as a missing word.
    job = app.indexer.request_sync(verify=True, rebuild=rebuild)
    finish(app, job, tr("Indexing"), patient=patient)


def finish(app: "App", job: "Job", label: str, *, patient: bool = True) -> None:
    from kbtray.engine.job_waiter import JobWaiter
    from kbtray.index.indexer import MERGE

    keys = [job.key, MERGE]  # with no tray or daemon, nothing else would ever merge
    with ProgressBar(label) as bar, closing(JobWaiter(app)) as waiter:
        waiter.finish(keys, lambda _: bar.show(*app.indexer.progress(job.kind)), patient=patient)
    for left in app.ledger.about([job.key]):
        if left.error and patient:
            raise KbtrayError(left.error)
        if left.error:
            warn(left.error)

"""This module holds `kbtray weread`, which syncs the highlights and thoughts in WeRead."""

import click

from kbtray.capture.books.job_kinds import SYNC_WEREAD
from kbtray.capture.books.weread.source import describe, progress_key, queue_sync
from kbtray.cli.console import json_option, open_app, report
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter


@click.command()
@json_option
def weread(as_json: bool) -> None:
    """Bring in the highlights and thoughts of the books that have changed in WeRead, and wait.

    It needs a key: kbtray secret set weread.api_key. If it is interrupted, run it again to carry on.
    """
    app = open_app()
    waiter = JobWaiter(app)
    queue_sync(app, asked=True)
    waiter.finish(kinds=[SYNC_WEREAD])
    if error := app.ledger.error_about([SYNC_WEREAD.name]):
        raise KbtrayError(error)
    progress = app.state.get(progress_key(app))
    added = tr("Highlights and thoughts added: {count}", count=progress.added)
    report(as_json, {"books": progress.books, "added": progress.added}, f"{describe(app)}\n{added}")

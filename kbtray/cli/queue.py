"""This module holds `kbtray status` and `kbtray retry`, which show the jobs and run failed ones again."""

import sys

import click

from kbtray.capture.intake import adopt_unfinished
from kbtray.cli.console import emit, json_option, open_app, say, warn
from kbtray.cli.waiting import wait_and_report
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.engine.status import read_status
from kbtray.vault.identity import ID


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the queue, the sources and any problems."""
    app = open_app(needs_valid_settings=False)
    found = read_status(app)
    if as_json:
        emit(found)
        return
    say(tr("Vault: {vault} ({count} notes)", vault=found.vault, count=found.notes))
    say(tr("Engine: running") if found.is_running else tr("Engine: not running"))
    say(tr("Jobs: {running} running, {queued} queued, {retrying} to retry, {failed} failed", **found.jobs))
    if found.vectors:
        say(found.vectors.line)
    for name, source in found.sources.items():
        say(f"{name}: {tr('on') if source.is_on else tr('off')} {source.detail}".rstrip())
    for problem in found.problems:
        say(f"! {problem.title}: {problem.cause}" if problem.title else f"! {problem.cause}")
    if found.more_problems:
        say(tr("! {count} more, which the library lists under Problems", count=found.more_problems))


@click.command()
@click.option("--dismiss", is_flag=True, help="Stop listing the problems instead.")
@json_option
def retry(dismiss: bool, as_json: bool) -> None:
    """Run failed jobs now, with any notes that another computer left unfinished."""
    app = open_app()
    if dismiss:
        app.ledger.dismiss()
        return
    waiter = JobWaiter(app)
    app.vault.scan()
    adopt_unfinished(app, on_request=True)
    jobs = app.ledger.unfinished()
    app.ledger.retry(job for job in jobs if job.error)  # An import that is waiting its turn stays bulk work.
    keys = list(dict.fromkeys(job.key for job in jobs))
    waiter.finish(keys)
    note_ids = [key for key in keys if ID.fullmatch(key) and app.vault.find(key)]
    all_well = wait_and_report(app, waiter, note_ids, as_json)
    failures = [job for job in app.ledger.about(keys) if job.error]
    for job in failures:
        if job.key not in note_ids:
            warn(job.error)
    if not jobs:
        warn(tr("There is nothing to retry."))
    sys.exit(bool(failures) or not all_well)

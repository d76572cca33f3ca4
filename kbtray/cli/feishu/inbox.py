"""This module is `kbtray feishu poll`."""

import sys

import click

from kbtray.app import App
from kbtray.cli.console import ProgressBar, emit, json_option, open_app, say, warn
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.inbox.job_kinds import BACKLOG, FOR_MESSAGES, MESSAGE, POLL, PollOrder
from kbtray.feishu.inbox.rounds import LAST_POLL, PollResult
from kbtray.jobs.shared_kinds import DESCRIBE_IMAGES
from kbtray.vault import origins

_BATCH = 100  # The waiter looks at all of its keys after each job, so it is given only so many.


@click.command()
@click.option("--full", is_flag=True, help="Read each chat's whole history again, for old edits and replies.")
@json_option
def poll(full: bool, as_json: bool) -> None:
    """Save the new messages, with their links and attachments, and wait for them."""
    app = open_app()
    waiter = JobWaiter(app)
    app.state.reset(LAST_POLL)
    app.ledger.add(POLL.job(payload=PollOrder(full)))
    waiter.finish([POLL.name])
    result = app.state.get(LAST_POLL)
    if error := app.ledger.error_about([POLL.name]):
        app.ledger.cancel(POLL.name)
        result = PollResult(problems=[error])
    keys = _finish_inbox_jobs(app, waiter, result.news)
    entries = [entry for key in result.news if (entry := app.vault.catalogue.entry(key))]
    for entry in entries:
        path = str(app.vault.root / entry.path)
        emit({"id": entry.id, "path": path, "title": entry.title, "status": "ok"}) if as_json else say(path)
    failures = [job for job in app.ledger.about(keys) if job.error]
    for problem in dict.fromkeys([*result.problems, *(job.error for job in failures)]):
        warn(problem)
    if entries or not result.problems:
        warn(tr("Messages saved: {count}", count=len(entries)))
    sys.exit(bool(result.problems) or any(job.kind in (MESSAGE.name, BACKLOG.name) for job in failures))


def _finish_inbox_jobs(app: App, waiter: JobWaiter, news: list[str]) -> list[str]:
    """Also what an interrupted poll left. Returns the keys of the jobs."""
    inbox_kinds = {kind.name for kind in (*FOR_MESSAGES, DESCRIBE_IMAGES)}
    done: dict[str, None] = {}
    with ProgressBar(tr("Saving messages")) as bar:
        while True:
            waiting = [
                job.key
                for job in app.ledger.unfinished()
                if job.kind in inbox_kinds or job.link.via in (origins.FEISHU, origins.FEISHU_SELF)
            ]
            if not (keys := [key for key in dict.fromkeys([*news, *waiting]) if key not in done]):
                return list(done)
            total = len(done) + len(keys)
            for start in range(0, len(keys), _BATCH):
                waiter.finish(batch := keys[start : start + _BATCH])
                done |= dict.fromkeys(batch)
                bar.show(len(done), total)

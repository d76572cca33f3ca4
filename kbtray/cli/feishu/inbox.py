"""This module holds `kbtray feishu poll`, which saves the inbox's new messages."""

import sys

import click
from msgspec.structs import replace

from kbtray.app import App
from kbtray.cli.console import ProgressBar, json_option, open_app, report, warn
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.inbox.job_kinds import BACKLOG, CONFIRMATION, FOR_MESSAGES, MESSAGE, POLL, PollOrder
from kbtray.feishu.inbox.rounds import LAST_POLL, PollResult
from kbtray.jobs.shared_kinds import DESCRIBE_IMAGES, VOICE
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
    _send_replies(app, waiter)
    entries = [entry for key in result.news if (entry := app.vault.catalogue.entry(key))]
    for entry in entries:
        path = str(app.vault.root / entry.path)
        report(as_json, {"id": entry.id, "path": path, "title": entry.title, "status": "ok"}, path)
    failures = [job for job in app.ledger.about(keys) if job.error]
    for problem in dict.fromkeys([*result.problems, *(job.error for job in failures)]):
        warn(problem)
    if entries or not result.problems:
        warn(tr("Messages saved: {count}", count=len(entries)))
    sys.exit(bool(result.problems) or any(job.kind in (MESSAGE.name, BACKLOG.name) for job in failures))


def _finish_inbox_jobs(app: App, waiter: JobWaiter, news: list[str]) -> list[str]:
    """Wait for the new messages, the jobs that they cause, and what an interrupted poll left. Return the keys.

    Each job may queue more, so this goes on until the ledger has no key that has not been waited for.
    """
    done: dict[str, None] = {}
    with ProgressBar(tr("Saving messages")) as bar:
        while keys := [key for key in dict.fromkeys([*news, *_inbox_keys(app)]) if key not in done]:
            total = len(done) + len(keys)
            for start in range(0, len(keys), _BATCH):
                waiter.finish(batch := keys[start : start + _BATCH])
                done |= dict.fromkeys(batch)
                bar.show(len(done), total)
    return list(done)


def _send_replies(app: App, waiter: JobWaiter) -> None:
    """Send the replies that were waiting for links. Those have had their try, and no engine may follow this one."""
    if waiting := [job for job in app.ledger.unfinished(CONFIRMATION) if not job.error]:
        hurried = {job.key: replace(CONFIRMATION.payload_of(job), queued_at=0) for job in waiting}
        app.ledger.add(*(CONFIRMATION.job(key, payload) for key, payload in hurried.items()))
        waiter.finish(kinds=[CONFIRMATION])


def _inbox_keys(app: App) -> list[str]:
    """Return the keys of the inbox's jobs. A link's job has the same kind as any other's, so its origin tells."""
    kinds = {kind.name for kind in (*FOR_MESSAGES, DESCRIBE_IMAGES, VOICE)}
    vias = (origins.FEISHU, origins.FEISHU_SELF)
    return [job.key for job in app.ledger.unfinished() if job.kind in kinds or job.link.via in vias]

"""This module holds the commands that sync, verify and rebuild the mirrored documents."""

import sys
from collections.abc import Sequence

import click
import msgspec

from kbtray.app import App
from kbtray.cli.console import ProgressBar, emit, json_option, open_app, report, say, warn
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.api.refusals import not_set_up
from kbtray.feishu.mirror import job_kinds, subscribing
from kbtray.feishu.mirror.job_kinds import REPAIR_LINKS, TREE, VERIFY, Order, VerifyOrder, root_of
from kbtray.feishu.mirror.links import parse_link
from kbtray.feishu.mirror.reports.mirrored_documents import nothing_mirrored
from kbtray.feishu.mirror.source import PLAN, Plan, subscribed_roots
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.feishu.mirror.sync.verifying import LAST_REPORT
from kbtray.jobs.kinds import Job

_MOST_NAMED = 5


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--limit", type=click.IntRange(min=1), help="Only the first N documents of each address.")
@click.option("--full", is_flag=True, help="Read every document again, changed or not.")
@click.option("--subscribe", is_flag=True, help="Keep these addresses in sync on a schedule.")
@click.option("--dry-run", is_flag=True, help="Say what it would cost, and read no document.")
@json_option
def sync(
    urls: tuple[str, ...], limit: int | None, full: bool, subscribe: bool, dry_run: bool, as_json: bool
) -> None:
    """Mirror documents, wiki pages or spaces, or Drive folders.

    With no address, the subscriptions and all that was mirrored before.
    """
    app = open_app()
    waiter, archive = JobWaiter(app), MirrorStore(app).archive
    roots = _roots(app, urls)
    if subscribe and not dry_run:
        subscribing.subscribe(app, roots)
    before = {record.entry.token: record for record in archive.records()}
    orders = [
        Order(root, is_asked=True, is_named=bool(urls), is_full=full, is_dry=dry_run, limit=limit)
        for root in roots
    ]
    app.ledger.add(*(order.job() for order in orders))
    left = _wait_for_sync(app, waiter, orders)
    plans = [app.state.get(PLAN.of(order.key)) for order in orders]
    counts = {"documents": sum(plan.documents for plan in plans)}
    if dry_run:
        counts |= {"due": sum(plan.due for plan in plans), "calls": sum(plan.calls for plan in plans)}
    else:
        after = [(before.get(record.entry.token), record) for record in archive.records()]
        counts["added"] = sum(not old for old, _ in after)
        counts["changed"] = sum((old.digest, old.path) != (new.digest, new.path) for old, new in after if old)
        counts["gone"] = sum(bool(new.entry.absence and not old.entry.absence) for old, new in after if old)
    counts["failed"] = sum(bool(job.error) for job in left)
    if as_json:
        emit(counts)
    elif not dry_run:
        say(tr("Documents: {documents}. New: {added}, changed: {changed}, gone: {gone}.", **counts))
    _warn_of_failures(left)
    if counts["failed"]:
        sys.exit(1)


def _roots(app: App, urls: Sequence[str]) -> list[str]:
    """Return the addresses to work on: those given, or else the subscriptions and all that was mirrored before."""
    roots = [parse_link(url).url for url in urls]
    if not app.settings.feishu.app_id:
        raise not_set_up()
    if not roots:
        roots = subscribed_roots(app) + [record.entry.root for record in MirrorStore(app).archive.records()]
    if not roots:
        raise nothing_mirrored()
    return list(dict.fromkeys(roots))


def _wait_for_sync(app: App, waiter: JobWaiter, orders: Sequence[Order]) -> list[Job]:
    """Wait for the listings and for all that they queue. Return the jobs that did not end well.

    The jobs are picked by key, because the schedule may have queued others of the same kinds for other roots.
    The waiter reads `keys` afresh at each step, so documents are read while the listing is still going on.
    """
    roots, keys = {order.root for order in orders}, {order.key for order in orders}
    is_dry, is_listing = orders[0].is_dry, True
    kinds = [TREE] if is_dry else [TREE, *job_kinds.CAUSED_BY_LISTING]
    if not is_dry:
        keys.add(REPAIR_LINKS.name)  # Otherwise the notes would be indexed both before and after the repair.

    def our_jobs() -> list[Job]:
        return [job for job in app.ledger.unfinished(*kinds) if root_of(job) in roots]

    def on_progress(left: int) -> None:
        nonlocal is_listing
        if is_listing:
            jobs = our_jobs()
            keys.update(job.key for job in jobs)
            is_listing = any(job.kind == TREE.name and not job.error for job in jobs)
            if not is_listing:
                failed = {job.key for job in jobs if job.error}
                _announce(app, [app.state.get(PLAN.of(o.key)) for o in orders if o.key not in failed], is_dry)
        bar.show(len(keys) - left, len(keys))

    with ProgressBar(tr("Syncing")) as bar:
        waited_for: set[str] = set()
        while waited_for != keys:  # A document's job may queue one for its media.
            waited_for = set(keys)
            waiter.finish(keys, on_progress)
            keys.update(job.key for job in our_jobs())
    if is_dry:
        return our_jobs()
    app.ledger.add(REPAIR_LINKS.job())
    waiter.finish([REPAIR_LINKS.name])
    return our_jobs() + [job for job in app.ledger.about([REPAIR_LINKS.name]) if job.error]


def _announce(app: App, plans: Sequence[Plan], is_dry: bool) -> None:
    """Say how many documents the listings have found to read, and what that will cost."""
    if is_dry or any(plan.due for plan in plans):
        warn(subscribing.describe_cost(app, plans))


def _warn_of_failures(jobs: Sequence[Job]) -> None:
    """Print each cause once, with the first few documents that it affected."""
    by_cause: dict[str, list[str]] = {}
    for job in jobs:
        is_document = job.kind in (job_kinds.DOCUMENT.name, job_kinds.UPLOADED_FILE.name)
        name = (is_document and job_kinds.DOCUMENT.payload_of(job).entry.title) or job.link.url
        cause = job.error or tr("It changed while it was being read, and will be taken next round.")
        by_cause.setdefault(cause, []).append(name)
    for cause, names in by_cause.items():
        more = f" (+{len(names) - _MOST_NAMED})" if len(names) > _MOST_NAMED else ""
        warn(f"{', '.join(names[:_MOST_NAMED])}{more}: {cause}".removeprefix(": "))


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@click.option("--sample", type=click.IntRange(min=0), default=20, help="How many documents to fetch again.")
@json_option
def verify(urls: tuple[str, ...], sample: int, as_json: bool) -> None:
    """Check the mirror against Feishu. Names each difference, and then exits with 1."""
    app = open_app()
    app.ledger.add(VERIFY.job(payload=VerifyOrder(_roots(app, urls), sample)))
    try:
        JobWaiter(app).finish([VERIFY.name])
        for job in app.ledger.about([VERIFY.name]):
            raise KbtrayError(job.error or tr("A document changed while it was being checked. Try again."))
    finally:
        app.ledger.cancel(VERIFY.name)  # Nobody would read the result of a later attempt.
    result = app.state.get(LAST_REPORT)
    lines = [f"{each.title} <{each.url}>: {each.difference}" for each in result.differences]
    summary = tr(
        "Listed: {listed}. Mirrored: {mirrored}, with {blocks} blocks. Fetched again: {fetched}. "
        "Differences: {count}.",
        **msgspec.structs.asdict(result),
        count=len(result.differences),
    )
    report(as_json, msgspec.to_builtins(result), "\n".join([*lines, summary]))
    if result.differences:
        sys.exit(1)


@click.command()
@json_option
def replay(as_json: bool) -> None:
    """Rebuild every mirrored note from the stored replies, without calling Feishu."""
    if not (results := list(MirrorStore(open_app()).replay())):
        raise nothing_mirrored()
    failures = [f"{name}: {cause}" for name, cause in results if cause]
    for failure in failures:
        warn(failure)
    count = len(results) - len(failures)
    report(as_json, {"documents": count, "failed": len(failures)}, tr("Rebuilt: {count}.", count=count))
    if failures:
        sys.exit(1)

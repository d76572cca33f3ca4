"""This module holds `kbtray feishu bitable`, which connects a table and syncs the notes with it."""

import sys

import click
import msgspec

from kbtray.cli.console import json_option, open_app, report, warn
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.bitable.orders import connect_table, sync_now


@click.command()
@click.argument("url", default="")
@click.option(
    "--share",
    "members",
    multiple=True,
    metavar="WHO",
    help="Let an email address, a group (oc_…) or a user (ou_…) edit the table.",
)
@click.option("--new", "is_new", is_flag=True, help="Make another table, and leave the present one as it is.")
@click.option("--full", is_flag=True, help="Read the whole table, and bring back the rows that were deleted.")
@json_option
def bitable(url: str, members: tuple[str, ...], is_new: bool, full: bool, as_json: bool) -> None:
    """Sync the notes with a Bitable, both ways.

    The first time, makes a table and shares it with you. Given a URL, adopts that table.
    """
    if url and is_new:
        raise click.UsageError(tr("Give either a link or --new."))
    app = open_app()
    finish = JobWaiter(app).finish
    is_new = is_new or not (url or app.settings.bitable.url)
    if is_new and not members and app.settings.feishu.user_id:
        members = (app.settings.feishu.user_id,)
    if url or is_new or members:
        for warning in connect_table(app, finish, url=url.strip(), is_new=is_new, members=members):
            warn(warning)
    if is_new and not members:
        warn(tr("Nobody can open the table yet. To share it, run: kbtray feishu bitable --share YOUR_EMAIL"))
    result = sync_now(app, finish, full=full)
    summary = tr(
        "Rows: {rows} ({rows_added} added, {rows_updated} updated, {rows_removed} removed). "
        "Notes updated: {notes_updated}. Links captured: {captured}.",
        **msgspec.structs.asdict(result) | {"captured": len(result.captured)},
    )
    report(as_json, msgspec.to_builtins(result), f"{result.url}\n{summary}")
    for problem in result.problems:
        warn(problem)
    if result.problems:
        sys.exit(1)

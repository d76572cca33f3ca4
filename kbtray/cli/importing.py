"""This module holds `kbtray import`, which makes notes from bookmarks and read-later exports."""

from collections.abc import Collection, Sequence
from pathlib import Path

import click

from kbtray.app import App
from kbtray.capture.captures import Capture
from kbtray.capture.imports import importing
from kbtray.capture.imports.entries import Skipped
from kbtray.capture.imports.formats import format_names
from kbtray.capture.job_kinds import BATCH, FILE, IMPORTED_IMAGES, IMPORTED_PAGE
from kbtray.cli.console import ProgressBar, json_option, open_app, open_settings, report, warn
from kbtray.core.addresses import for_storing
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter

_MOST_SKIPPED_NAMED = 50
_HELP = """Import bookmarks, a list of links, or a read-later export. It knows: {formats}.

It can be interrupted: run it again, or start the tray, to carry on.
"""


@click.command("import", help=_HELP.format(formats="; ".join(format_names())))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="List the links, and save nothing.")
@click.option("--no-wait", is_flag=True, help="Make the notes, and leave the fetching to the tray or daemon.")
@json_option
def import_(file: Path, dry_run: bool, no_wait: bool, as_json: bool) -> None:
    open_settings()
    if dry_run or as_json:
        entries, skipped, repeated = importing.read_entries(file)
        _list_entries(entries.values(), as_json)
    if dry_run:
        _report_left_out(skipped, repeated, most_named=len(skipped))
    else:
        _run_import(open_app(), file, waits=not no_wait)


def _list_entries(entries: Collection[Capture], as_json: bool) -> None:
    for entry in entries:
        url = entry.url and for_storing(entry.url)
        date = entry.collected_at.isoformat() if entry.is_dated else None
        record: dict[str, object] = {
            "url": url,
            "title": entry.title,
            "tags": entry.tags,
            "folder": entry.folder,
        }
        record |= {"remark": entry.remark, "collected_at": date}
        report(as_json, record, "\t".join([url, entry.title, ", ".join(entry.tags)]))


def _report_left_out(skipped: Sequence[Skipped], repeated: int, most_named: int) -> None:
    for each in skipped[:most_named]:
        warn(str(each))
    if len(skipped) > most_named:
        warn(tr("{count} more were skipped. --dry-run names them all.", count=len(skipped) - most_named))
    if repeated:
        warn(tr("Repeated links, each merged into its first entry: {count}.", count=repeated))


def _run_import(app: App, file: Path, *, waits: bool) -> None:
    waiter = JobWaiter(app)
    summary = importing.import_file(app, file)
    _report_left_out(summary.skipped, summary.repeated, _MOST_SKIPPED_NAMED)
    counts = {"added": summary.added, "known": summary.known, "skipped": len(summary.skipped)}
    warn(tr("Added {added}, already saved {known}, skipped {skipped}.", **counts))
    keys, before = [job.key for job in app.ledger.unfinished(BATCH)], app.vault.catalogue.count()
    with ProgressBar(tr("Saving")) as bar:
        waiter.finish(keys, lambda _: bar.show(app.vault.catalogue.count() - before, summary.added))
    if error := app.ledger.error_about(keys):
        raise KbtrayError(error)
    if not waits:
        return
    keys = [job.key for job in app.ledger.unfinished(IMPORTED_PAGE) if not job.error]
    with ProgressBar(tr("Capturing")) as bar:
        kinds = (IMPORTED_PAGE, IMPORTED_IMAGES, FILE)
        waiter.finish(kinds=kinds, progress=lambda left: bar.show(max(len(keys) - left, 0), len(keys)))
    if left := app.ledger.about(keys, IMPORTED_PAGE):
        warn(tr("Not fetched: {count}. Their notes are kept; see “kbtray status”.", count=len(left)))

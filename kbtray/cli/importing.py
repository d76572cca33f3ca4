"""This module holds `kbtray import`, which makes notes from bookmarks, read-later exports and book highlights."""

from collections.abc import Sequence
from pathlib import Path

import click

from kbtray.app import App
from kbtray.capture.books.book import Book
from kbtray.capture.books.job_kinds import BOOK, STORED_ARTICLES
from kbtray.capture.books.merging import Merge
from kbtray.capture.books.passages import place_name
from kbtray.capture.imports import importing
from kbtray.capture.imports.formats import format_names
from kbtray.capture.job_kinds import BATCH, FILE, IMPORTED_IMAGES, IMPORTED_PAGE
from kbtray.cli.console import ProgressBar, json_option, open_app, open_settings, report, warn
from kbtray.core.addresses import for_storing
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter

_MOST_SKIPPED_NAMED = 50
_HELP = """Import bookmarks, a list of links, a read-later export, or book highlights. It knows: {formats}.

It can be interrupted: run it again, or start the tray, to carry on.
"""


@click.command("import", help=_HELP.format(formats="; ".join(format_names())))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="List the links or books, and save nothing.")
@click.option("--no-wait", is_flag=True, help="Make the notes, and leave the fetching to the tray or daemon.")
@json_option
def import_(file: Path, dry_run: bool, no_wait: bool, as_json: bool) -> None:
    open_settings()
    export = importing.read_entries(file)
    if dry_run or as_json:
        _list_links(export, as_json)
        _list_books(export.books, as_json)
    _report_left_out(export, len(export.skipped) if dry_run else _MOST_SKIPPED_NAMED)
    if not dry_run:
        _run_import(open_app(), export, waits=not no_wait)


def _list_links(export: importing.Export, as_json: bool) -> None:
    for note_id, entry in export.links.items():
        url = entry.url and for_storing(entry.url)
        date = entry.collected_at.isoformat() if entry.is_dated else None
        record: dict[str, object] = {
            "url": url,
            "title": entry.title,
            "tags": entry.tags,
            "folder": entry.folder,
        }
        record |= {"remark": entry.remark, "collected_at": date}
        if stored := export.articles.get(note_id):
            highlights = [{"text": each.text, "comment": each.comment} for each in stored.highlights]
            record |= {"has_article": bool(stored.read_html), "highlights": highlights}
        report(as_json, record, "\t".join([url, entry.title, ", ".join(entry.tags)]))


def _list_books(books: Sequence[Book], as_json: bool) -> None:
    for book in books:
        passages = Merge(book).passages
        highlights = [
            {"text": each.text, "comment": each.comment, "chapter": each.chapter}
            | {"place": place_name(each.place), "date": each.day}
            for each in passages
        ]
        counts = tr(
            "highlights {marked}, thoughts {thoughts}",
            marked=sum(bool(each.marks) for each in passages),
            thoughts=sum(bool(each.thoughts) for each in passages),
        )
        record = {"title": book.title, "author": book.author, "tags": book.tags, "highlights": highlights}
        report(as_json, record, "\t".join([book.title, book.author, counts]))


def _report_left_out(export: importing.Export, most_named: int) -> None:
    skipped, repeated = export.skipped, export.repeated
    for each in skipped[:most_named]:
        warn(str(each))
    if len(skipped) > most_named:
        warn(tr("{count} more were skipped. --dry-run names them all.", count=len(skipped) - most_named))
    if repeated:
        warn(tr("Repeated links, each merged into its first entry: {count}.", count=repeated))


def _run_import(app: App, export: importing.Export, *, waits: bool) -> None:
    waiter = JobWaiter(app)
    summary = importing.queue_export(app, export)
    if export.links:
        counts = {"added": summary.added, "known": summary.known, "skipped": len(export.skipped)}
        warn(tr("Added {added}, already saved {known}, skipped {skipped}.", **counts))
    for line in summary.lines:
        warn(line)
    keys = [job.key for job in app.ledger.unfinished(BATCH, BOOK, STORED_ARTICLES)]
    before, total = app.vault.catalogue.count(), summary.added + len(export.books)
    with ProgressBar(tr("Saving")) as bar:
        waiter.finish(keys, lambda _: bar.show(app.vault.catalogue.count() - before, total))
    if error := app.ledger.error_about(keys):
        raise KbtrayError(error)
    if not (waits and export.links):
        return
    keys = [job.key for job in app.ledger.unfinished(IMPORTED_PAGE) if not job.error]
    with ProgressBar(tr("Capturing")) as bar:
        kinds = (IMPORTED_PAGE, IMPORTED_IMAGES, FILE)
        waiter.finish(kinds=kinds, progress=lambda left: bar.show(max(len(keys) - left, 0), len(keys)))
    if left := app.ledger.about(keys, IMPORTED_PAGE):
        warn(tr("Not fetched: {count}. Their notes are kept; see “kbtray status”.", count=len(left)))

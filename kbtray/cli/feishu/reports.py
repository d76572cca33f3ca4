"""This module holds the commands that export, audit and count the mirrored documents. None of them calls Feishu."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import msgspec

from kbtray.cli.console import emit, json_option, open_app, report, say, warn
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.feishu.mirror.reports import audit as auditing
from kbtray.feishu.mirror.reports import audit_report
from kbtray.feishu.mirror.reports import export as exporting
from kbtray.feishu.mirror.reports.mirrored_documents import DocumentFilter, select
from kbtray.feishu.mirror.reports.stats import Overview, Uses, overview_of, uses_of
from kbtray.feishu.mirror.settings import MirrorSettings, check_pattern
from kbtray.feishu.mirror.storage.store import MirrorStore


def _selecting(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that make up a DocumentFilter."""
    tag = click.option("--tag", "tags", multiple=True, help="Only notes with this tag.")
    folder = click.option(
        "--folder", "folders", multiple=True, help="Only this folder or wiki page, with all below."
    )
    space = click.option("--space", "spaces", multiple=True, help="Only this wiki space, by name or id.")
    return space(folder(tag(command)))


@click.command()
@click.argument(
    "folder", required=False, type=click.Path(file_okay=False, path_type=Path), metavar="[DIRECTORY]"
)
@click.option("--format", "form", type=click.Choice(["markdown", "text", "json"]), default="markdown")
@_selecting
def export(folder: Path | None, form: str, **selection: Any) -> None:
    """Copy mirrored documents into a directory. Without one, text and JSON go to standard output."""
    if not folder and form == "markdown":
        raise click.UsageError(tr("Markdown comes with its images, so name a directory to export to."))
    store = MirrorStore(open_app())
    documents = select(store, DocumentFilter(**selection))
    if folder:
        for file in exporting.export(store, documents, form, folder.absolute()):
            say(str(file))
    elif form == "json":
        for document in documents:
            emit(exporting.as_json(store, document))
    else:
        for document in documents:
            say(f"{exporting.as_text(document)}\n")


@click.command()
@click.option("--format", "form", type=click.Choice(["note", "json", "csv"]), default="note")
@click.option("--pattern", "patterns", multiple=True, help="Also report this regular expression.")
@click.option("--stale-days", type=click.IntRange(min=1), help="Instead of mirror.stale_days.")
@_selecting
@json_option
def audit(
    form: str, patterns: tuple[str, ...], stale_days: int | None, as_json: bool, **selection: Any
) -> None:
    """Find overdue dates, to-dos without an owner, sensitive content and stale documents."""
    for pattern in patterns:
        try:
            check_pattern(pattern)
        except ValueError as error:
            raise click.UsageError(str(error)) from None
    app = open_app()
    settings = app.settings.table(MirrorSettings)
    documents, now = select(MirrorStore(app), DocumentFilter(**selection)), datetime.now().astimezone()
    all_patterns = [*settings.patterns, *patterns]
    findings = auditing.audit(documents, now, stale_days or settings.stale_days, all_patterns)
    if as_json or form == "json":
        for finding in findings:
            emit(msgspec.to_builtins(finding))
    elif form == "csv":
        # WORKAROUND: Without the byte order mark, Excel garbles Chinese.
        click.echo(audit_report.as_csv(findings).encode("utf-8-sig"), nl=False)
    else:
        waiter = JobWaiter(app)
        say(str(app.vault.root / audit_report.write_note(app.vault, findings).path))
        warn(tr("Findings: {count}", count=len(findings)))
        waiter.finish([], patient=False)


@click.command()
@click.argument("term", required=False)
@_selecting
@json_option
def stats(term: str | None, as_json: bool, **selection: Any) -> None:
    """Documents by owner and age; or, given a term, how often and where it appears."""
    app = open_app()
    documents = select(MirrorStore(app), DocumentFilter(**selection))
    if term and term.strip():
        uses = uses_of(term, documents)
        report(as_json, msgspec.to_builtins(uses), _uses_text(uses))
    else:
        stale_days = app.settings.table(MirrorSettings).stale_days
        overview = overview_of(documents, datetime.now().astimezone(), stale_days)
        report(as_json, msgspec.to_builtins(overview), _overview_text(overview, stale_days))


def _uses_text(uses: Uses) -> str:
    parts = [tr("Uses of “{term}”: {count}. Documents: {documents}.", **msgspec.structs.asdict(uses))]
    for place in uses.places:
        heading = " > ".join(filter(None, [place.document, place.section]))
        parts.append(f"{heading}\n  {place.text}\n  {place.url}")
    return "\n\n".join(parts)


def _overview_text(overview: Overview, stale_days: int) -> str:
    ages = {
        "week": tr("Within a week"),
        "month": tr("Within a month"),
        "quarter": tr("Within three months"),
        "half_year": tr("Within six months"),
        "year": tr("Within a year"),
        "older": tr("Over a year ago"),
        "unknown": tr("Not known"),
    }
    untouched = [(each.days, f"{each.document} <{each.url}>") for each in overview.untouched]
    tables = {
        tr("By owner"): [(count, owner or tr("Not known")) for owner, count in overview.by_owner.items()],
        tr("Last changed"): [(count, ages[age]) for age, count in overview.by_age.items() if count],
        tr("Untouched for {days} days or more", days=stale_days): untouched,
    }
    counts = msgspec.structs.asdict(overview)
    parts = [tr("Documents: {documents}, with {blocks} blocks. Deleted or unshared: {gone}.", **counts)]
    for title, rows in tables.items():
        if rows:
            parts.append("\n".join([title, *(f"{number:>6}  {name}" for number, name in rows)]))
    return "\n\n".join(parts)

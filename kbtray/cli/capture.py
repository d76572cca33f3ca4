"""`add`, `extract`, `import` and `sign-in`, and the children that capture starts."""

import glob
import os
import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kbtray.cli.console import ProgressBar, emit, json_option, open_app, say, warn
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

if TYPE_CHECKING:
    from kbtray.app import App
    from kbtray.capture.imports.entries import Skipped
    from kbtray.capture.intake import Accepted, Capture
    from kbtray.engine.job_waiter import JobWaiter
    from kbtray.jobs.ledger import Job

_MOST_WORDS_IN_A_NAME = 3  # more is a sentence that ends in a file's name
_MOST_SKIPPED_NAMED = 50


@click.command()
@click.argument("items", nargs=-1, metavar="[URL|FILE|TEXT|-]...")
@click.option("--tag", "tags", multiple=True, help="Add a tag. May be repeated.")
@click.option("--note", "remark", default="", help="Your own thoughts, kept as the note's remark.")
@click.option("--private", is_flag=True, help="Keep it from remote models, assistants and Feishu.")
@json_option
def add(items: tuple[str, ...], tags: tuple[str, ...], remark: str, private: bool, as_json: bool) -> None:
    """Capture links, files or text; with no argument, the clipboard.

    "-" reads links or text from standard input.
    """
    from kbtray.capture.intake import Capture
    from kbtray.engine.job_waiter import JobWaiter
    from kbtray.vault import origins

    app = open_app()
    waiter = JobWaiter(app)
    common = Capture(origins.CLI, tags=tags, remark=remark, is_private=private)
    accepted: list[Accepted] = []
    refused = False
    items = tuple(each for given in items for each in _matches(given))
    for item in items or [None]:
        try:
            accepted += _accept(app, item, common)
        except KbtrayError as error:
            warn(str(error))
            refused = True
    for known in accepted:
        if known.note and not known.is_new and not known.note.awaits_content:
            warn(tr("Already saved: {title}", title=known.note.title))
    if not wait_and_report(app, waiter, [each.id for each in accepted], as_json) or refused:
        sys.exit(1)


def _matches(item: str) -> list[str]:
    """Windows's shells leave a pattern such as *.pdf to the program."""
    is_pattern = sys.platform == "win32" and "*" in item and _looks_like_path(item)
    return (is_pattern and sorted(glob.glob(item))) or [item]  # noqa: PTH207


def _accept(app: "App", item: str | None, common: "Capture") -> "list[Accepted]":
    from kbtray.capture.files.file_notes import save_file
    from kbtray.capture.intake import save_given
    from kbtray.text.decoding import decode

    if item is None:
        return _save_clipboard(app, common)
    if item == "-":
        return save_given(app, decode(sys.stdin.buffer.read())[0], common)
    if os.path.lexists(item):  # which, unlike Path's, is simply false for text too long to be a name
        return [save_file(app, Path(item), common)]
    if item.startswith("file://"):
        from urllib.request import url2pathname

        return [save_file(app, Path(url2pathname(item.removeprefix("file://"))), common)]
    if _looks_like_path(item):
        raise KbtrayError(
            tr("There is no file {file}. To save it as text, pipe it to “kbtray add -”.", file=item)
        )
    return save_given(app, item, common)


def _save_clipboard(app: "App", common: "Capture") -> "list[Accepted]":
    from kbtray.capture.clips import save_clip
    from kbtray.ui.desktop.clipboard.command import paste

    return save_clip(app, common, **vars(paste()))


def _looks_like_path(item: str) -> bool:
    from kbtray.capture.files.readers import can_read

    if "://" in item or "\n" in item:
        return False
    if re.match(r"(?:\.{1,2}|~|[A-Za-z]:)?[/\\][^\s/*]", item):
        return True
    suffix = os.path.splitext(item)[1].lower()  # noqa: PTH122
    is_document = can_read(suffix) or suffix in (".doc", ".ppt", ".epub", ".zip", ".mp3", ".mp4")
    has_folder = bool(re.fullmatch(r"\S+[/\\]\S+\.[A-Za-z]\w{0,4}", item))
    return has_folder or (is_document and len(item.split()) <= _MOST_WORDS_IN_A_NAME)


def wait_and_report(app: "App", waiter: "JobWaiter", note_ids: Sequence[str], as_json: bool) -> bool:
    """Prints how each note ended up, and says whether all have their content."""
    with ProgressBar(tr("Capturing")) as bar:
        waiter.finish(
            note_ids, lambda left: bar.show(len(note_ids) - len({job.key for job in left}), len(note_ids))
        )
    errors = {job.key: job.error for job in app.ledger.about(note_ids) if job.error}
    all_well = True
    for note_id in note_ids:
        try:
            note = app.vault.find(note_id)
        except KbtrayError:
            note = None
        if note is None:
            warn(
                tr(
                    "{cause} The capture is kept, and will be saved when it can be.",
                    cause=errors.get(note_id, ""),
                )
            )
            all_well = False
            continue
        path, error = app.vault.root / note.path, note.get("error") or errors.get(note_id, "")
        if as_json:
            record = {"id": note.id, "path": str(path), "title": note.title, "status": note.status or "ok"}
            emit(record | ({"error": error} if note.awaits_content else {}))
        else:
            say(str(path))
        if error:
            warn(f"{note.title}: {error}")
        all_well &= not note.awaits_content
    return all_well


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--url", default="", help="Where the page came from, for its links and its site's rules.")
@json_option
def extract(file: Path, url: str, as_json: bool) -> None:
    """Print the note that a saved page would give. Touches no network and no vault."""
    from datetime import datetime

    from kbtray.capture import extraction
    from kbtray.capture.pages import page_notes
    from kbtray.cli.console import open_settings
    from kbtray.core.addresses import for_storing, is_web_address, without_credentials
    from kbtray.core.limits import LARGEST_PAGE
    from kbtray.core.paths import Folders
    from kbtray.text.words import Tokenizer
    from kbtray.vault.identity import link_id, origin_id
    from kbtray.vault.note import Draft, Note

    open_settings()
    if url and not is_web_address(url):
        raise click.BadParameter(tr("This is not a valid web address."), param_hint="--url")
    with click.open_file(file, "rb") as stream:
        page = stream.read(LARGEST_PAGE + 1)
    if not page.strip():
        raise KbtrayError(tr("{file} is empty.", file=file.name))
    draft = page_notes.draft_of(
        extraction.extract(page, without_credentials(url)), Tokenizer(Folders.locate().cache), file.stem
    )
    draft = Draft(draft.title, draft.body, {**draft.fields, "source": url and for_storing(url)})
    note = Note.new(
        link_id(url) if url else origin_id("file", page), "web", draft, datetime.now().astimezone()
    )
    if as_json:
        emit({**note.front.values, "markdown": note.body})
    else:
        say(note.text.rstrip("\n"))


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="List the links, and save nothing.")
@click.option("--no-wait", is_flag=True, help="Make the notes, and leave the fetching to the tray or daemon.")
@json_option
def import_(file: Path, dry_run: bool, no_wait: bool, as_json: bool) -> None:
    """Import bookmarks, a list of links, or an export from Pocket, Instapaper, Raindrop, Omnivore or Karakeep.

    It can be interrupted: run it again, or start the tray, to carry on.
    """
    from kbtray.capture import imports
    from kbtray.cli.console import open_settings

    open_settings()
    if dry_run or as_json:
        entries, skipped, repeated = imports.read_entries(file)
        _list_entries(entries.values(), as_json)
    if dry_run:
        _report_left_out(skipped, repeated, most_named=len(skipped))
    else:
        _run_import(open_app(), file, waits=not no_wait)


def _list_entries(entries: "Collection[Capture]", as_json: bool) -> None:
    from kbtray.core.addresses import for_storing

    for entry in entries:
        url = entry.url and for_storing(entry.url)
        if as_json:
            times = {"collected_at": entry.collected_at.isoformat() if entry.is_dated else None}
            record = {"url": url, "title": entry.title, "tags": entry.tags, "folder": entry.folder}
            emit(record | {"remark": entry.remark} | times)
        else:
            say("\t".join([url, entry.title, ", ".join(entry.tags)]))


def _report_left_out(skipped: "Sequence[Skipped]", repeated: int, most_named: int) -> None:
    for each in skipped[:most_named]:
        warn(str(each))
    if len(skipped) > most_named:
        warn(tr("{count} more were skipped. --dry-run names them all.", count=len(skipped) - most_named))
    if repeated:
        warn(tr("Repeated links, each merged into its first entry: {count}.", count=repeated))


def _run_import(app: "App", file: Path, *, waits: bool) -> None:
    from kbtray.capture import imports, intake
    from kbtray.capture.imports.waiting import Window
    from kbtray.engine.job_waiter import JobWaiter

    waiter = JobWaiter(app)
    summary = imports.import_file(app, file)
    _report_left_out(summary.skipped, summary.repeated, _MOST_SKIPPED_NAMED)
    counts = {"added": summary.added, "known": summary.known, "skipped": len(summary.skipped)}
    warn(tr("Added {added}, already saved {known}, skipped {skipped}.", **counts))
    keys = [job.key for job in app.ledger.unfinished() if job.kind == intake.IMPORT]
    before = app.vault.catalogue.count()
    with ProgressBar(tr("Saving")) as bar:
        waiter.finish(keys, lambda _: bar.show(app.vault.catalogue.count() - before, summary.added))
    if errors := [job.error for job in app.ledger.about(keys) if job.error]:
        raise KbtrayError(errors[0])
    if not waits:
        return
    window = Window(app.ledger)

    def advance(left: "Collection[Job]") -> None:
        window.advance(left)
        bar.show(window.done, len(window.all_keys))

    with ProgressBar(tr("Capturing")) as bar:
        while window.keys:
            waiter.finish(window.keys, advance)
    if left := [job for job in app.ledger.about(window.all_keys) if job.kind == intake.IMPORTED_PAGE]:
        warn(tr("Not fetched: {count}. Their notes are kept; see “kbtray status”.", count=len(left)))


@click.command("sign-in")
@click.argument("site")
def sign_in(site: str) -> None:
    """Open a site to sign in to it. Your own links to it are then read with its cookies."""
    from kbtray.capture import browser
    from kbtray.engine.job_waiter import JobWaiter

    app = open_app()
    waiter = JobWaiter(app)
    if not wait_and_report(app, waiter, browser.sign_in(app, site), as_json=False):
        sys.exit(1)


COMMANDS = (add, extract, import_, sign_in)

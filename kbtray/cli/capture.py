"""`add` and `extract`."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kbtray.cli.console import ProgressBar, emit, json_option, open_app, say, warn
from kbtray.errors import KbtrayError
from kbtray.i18n import tr

if TYPE_CHECKING:
    from kbtray.app import App
    from kbtray.capture.intake import Accepted, Capture
    from kbtray.engine.errand import Errand

_MOST_WORDS_IN_A_NAME = 3  # more is a sentence that ends in a file's name


@click.command()
@click.argument("items", nargs=-1, metavar="[URL|FILE|TEXT|-]...")
@click.option("--tag", "tags", multiple=True, help="Add a tag. May be repeated.")
@click.option("--note", "remark", default="", help="Your own thoughts, kept as the note's remark.")
@json_option
def add(items: tuple[str, ...], tags: tuple[str, ...], remark: str, as_json: bool) -> None:
    """Capture links, files or text; with no argument, the clipboard.

    "-" reads links or text from standard input.
    """
    from kbtray.capture import origins
    from kbtray.capture.intake import Capture
    from kbtray.engine.errand import Errand

    app = open_app()
    errand = Errand(app)
    common = Capture(origins.CLI, tags=tags, remark=remark)
    accepted: list[Accepted] = []
    refused = False
    for item in items or [None]:
        try:
            accepted += _accept(app, item, common)
        except KbtrayError as error:
            warn(str(error))
            refused = True
    for known in accepted:
        if known.note and not known.is_new and not known.note.awaits_content:
            warn(tr("Already saved: {title}", title=known.note.title))
    if not wait_and_report(app, errand, [each.id for each in accepted], as_json) or refused:
        sys.exit(1)


def _accept(app: "App", item: str | None, common: "Capture") -> "list[Accepted]":
    from kbtray.capture.files import save_file
    from kbtray.capture.intake import save_given
    from kbtray.text.decoding import decode

    if item is None:
        return save_given(app, _paste(), common)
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


def _looks_like_path(item: str) -> bool:
    from kbtray.capture.readers import can_read

    if "://" in item or "\n" in item:
        return False
    if re.match(r"(?:\.{1,2}|~|[A-Za-z]:)?[/\\][^\s/*]", item):
        return True
    suffix = os.path.splitext(item)[1].lower()  # noqa: PTH122
    is_document = can_read(suffix) or suffix in (".doc", ".ppt", ".epub", ".zip", ".mp3", ".mp4")
    has_folder = bool(re.fullmatch(r"\S+[/\\]\S+\.[A-Za-z]\w{0,4}", item))
    return has_folder or (is_document and len(item.split()) <= _MOST_WORDS_IN_A_NAME)


def _paste() -> str:
    import pyperclip

    try:
        return str(pyperclip.paste())
    except pyperclip.PyperclipException as error:
        raise KbtrayError(
            tr("The clipboard cannot be read. On Linux, install xclip or wl-clipboard.")
        ) from error


def wait_and_report(app: "App", errand: "Errand", note_ids: Sequence[str], as_json: bool) -> bool:
    """Prints how each note ended up, and says whether all have their content."""
    with ProgressBar(tr("Capturing")) as bar:
        errand.finish(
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

    from kbtray import net
    from kbtray.addresses import for_storing, is_web_address
    from kbtray.capture import extraction, pages
    from kbtray.cli.console import open_settings
    from kbtray.paths import Folders
    from kbtray.text.words import Tokenizer
    from kbtray.vault.identity import link_id, origin_id
    from kbtray.vault.note import Draft, Note

    open_settings()
    if url and not is_web_address(url):
        raise click.BadParameter(tr("This is not a valid web address."), param_hint="--url")
    with click.open_file(file, "rb") as stream:
        page = stream.read(pages.LARGEST_PAGE + 1)
    if len(page) > pages.LARGEST_PAGE:
        raise KbtrayError(
            tr("This is larger than the limit of {size} MB.", size=pages.LARGEST_PAGE // net.MEGABYTE)
        )
    draft = pages.draft_of(extraction.extract(page, url), Tokenizer(Folders.locate().cache), file.stem)
    draft = Draft(draft.title, draft.body, {**draft.fields, "source": url and for_storing(url)})
    note = Note.new(
        link_id(url) if url else origin_id("file", page), "web", draft, datetime.now().astimezone()
    )
    if as_json:
        emit({**note.front.values, "markdown": note.body})
    else:
        say(note.text.rstrip("\n"))


@click.command("read-file", hidden=True)
def read_file() -> None:
    from kbtray.capture import child, readers

    child.answer(readers.Request, readers.read_in_this_process)


COMMANDS = (add, extract, read_file)

"""This module is `kbtray add`, with the report that other commands that capture also print."""

import glob
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.request import url2pathname

import click

from kbtray.app import App
from kbtray.capture.captures import Capture
from kbtray.capture.clips import save_clip
from kbtray.capture.files.file_notes import save_file
from kbtray.capture.files.readers import can_read
from kbtray.capture.intake import Accepted, save_given
from kbtray.cli.console import (
    ProgressBar,
    json_option,
    note_record,
    open_app,
    report,
    warn,
)
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import load
from kbtray.engine.job_waiter import JobWaiter
from kbtray.text.decoding import decode
from kbtray.vault import origins

_MOST_WORDS_IN_A_NAME = 3  # More words than this are a sentence that ends in a file's name.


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
    """Expand a pattern such as *.pdf on Windows, whose shells leave that to the program."""
    is_pattern = sys.platform == "win32" and "*" in item and _looks_like_path(item)
    return (is_pattern and sorted(glob.glob(item))) or [item]  # noqa: PTH207


def _accept(app: App, item: str | None, common: Capture) -> list[Accepted]:
    if item is None:
        paste = load("kbtray.ui.desktop.clipboard.command:paste")  # It may load Qt.
        return save_clip(app, common, **vars(paste()))
    if item == "-":
        return save_given(app, decode(sys.stdin.buffer.read())[0], common)
    if os.path.lexists(item):  # Path's own test would raise for text that is too long to be a name.
        return [save_file(app, Path(item), common)]
    if item.startswith("file://"):
        return [save_file(app, Path(url2pathname(item.removeprefix("file://"))), common)]
    if _looks_like_path(item):
        raise KbtrayError(
            tr("There is no file {file}. To save it as text, pipe it to “kbtray add -”.", file=item)
        )
    return save_given(app, item, common)


def _looks_like_path(item: str) -> bool:
    if "://" in item or "\n" in item:
        return False
    if re.match(r"(?:\.{1,2}|~|[A-Za-z]:)?[/\\][^\s/*]", item):
        return True
    suffix = os.path.splitext(item)[1].lower()  # noqa: PTH122
    is_document = can_read(suffix) or suffix in (".doc", ".ppt", ".epub", ".zip", ".mp3", ".mp4")
    has_folder = bool(re.fullmatch(r"\S+[/\\]\S+\.[A-Za-z]\w{0,4}", item))
    return has_folder or (is_document and len(item.split()) <= _MOST_WORDS_IN_A_NAME)


def wait_and_report(app: App, waiter: JobWaiter, note_ids: Sequence[str], as_json: bool) -> bool:
    """Wait for the notes, print how each ended up, and return whether all have their content."""
    with ProgressBar(tr("Capturing")) as bar:
        waiter.finish(note_ids, lambda left: bar.show(len(note_ids) - left, len(note_ids)))
    errors = {job.key: job.error for job in app.ledger.about(note_ids) if job.error}
    all_well = True
    for note_id in note_ids:
        note, error = None, errors.get(note_id, "")
        with suppress(KbtrayError):  # The vault may be away.
            note = app.vault.find(note_id)
        if note is None:
            warn(tr("{cause} The capture is kept, and will be saved when it can be.", cause=error))
            all_well = False
            continue
        error = note.get("error") or error
        record = note_record(app, note) | ({"error": error} if note.awaits_content else {})
        report(as_json, record, str(record["path"]))
        if error:
            warn(f"{note.title}: {error}")
        all_well &= not note.awaits_content
    return all_well

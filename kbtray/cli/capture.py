"""This module holds `kbtray add`, which captures links, files, text or the clipboard."""

import glob
import os
import re
import sys
from pathlib import Path
from urllib.request import url2pathname

import click

from kbtray.app import App
from kbtray.capture.captures import Capture
from kbtray.capture.clips import save_clip
from kbtray.capture.files.file_notes import save_file
from kbtray.capture.files.readers import can_read, ocr
from kbtray.capture.intake import Accepted, save_given
from kbtray.cli.console import (
    json_option,
    open_app,
    warn,
)
from kbtray.cli.waiting import wait_and_report
from kbtray.core import installation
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
        if known.note and known.is_highlight:
            warn(tr("Highlighted in: {title}", title=known.note.title))
        elif known.note and not known.is_new and not known.note.awaits_content:
            warn(tr("Already saved: {title}", title=known.note.title))
    has_picture = any(each.note and each.note.kind == "image" for each in accepted)
    if has_picture and not (ocr.is_installed() or app.settings.llm.vision_model):
        warn(installation.without_ocr())
    clippings = {each.id: each.note for each in accepted if each.note and each.is_clipping}
    if not wait_and_report(app, waiter, [each.id for each in accepted], as_json, clippings) or refused:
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
    is_document = can_read(suffix) or suffix in (".doc", ".ppt", ".url", ".webloc", ".zip", ".mp3", ".mp4")
    has_folder = bool(re.fullmatch(r"\S+[/\\]\S+\.[A-Za-z]\w{0,4}", item))
    return has_folder or (is_document and len(item.split()) <= _MOST_WORDS_IN_A_NAME)

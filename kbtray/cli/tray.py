"""This module starts the tray, or has the one that is already running show a window."""

import os
import time

import click

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import load, load_at_start
from kbtray.core.paths import Folders
from kbtray.processes import ipc
from kbtray.storage.locks import Lock
from kbtray.ui.desktop.focus import allow_foreground

_STARTING_SECONDS = 10


@click.command()
@click.argument("note", default="")
def library(note: str) -> None:
    """Open the library window, with NOTE selected. If the tray is not running, this starts it.

    NOTE is a path, an id or a title.
    """
    path = ""
    if note:
        path = load("kbtray.cli.editing:find_note")(load("kbtray.cli.console:open_app")(), note).path
    start_tray("library", path=path)


def start_tray(request: str = "show", **arguments: str) -> None:
    """Run the tray. If one is running already, ask it to "show" its popup or to open its "library" at a `path`."""
    folders = Folders.locate().create()
    lock = Lock(folders.data / "tray.lock")
    deadline = time.monotonic() + _STARTING_SECONDS
    while not lock.try_acquire():
        allow_foreground()
        token = os.environ.get("XDG_ACTIVATION_TOKEN", "")
        if ipc.notify(folders.data, ipc.TRAY, request, token=token, **arguments):
            return
        if time.monotonic() > deadline:
            raise KbtrayError(tr("kbtray is already running, but does not answer."))
        time.sleep(0.05)

    # Qt loads only now, so that a second launch is quick.
    # WORKAROUND: PySide reads the source of every module that is imported after it, so the large ones go first.
    run = load_at_start("kbtray.engine.engine", "kbtray.index.indexer", "kbtray.ui.main:run")
    run(folders, opens_library=request == "library", **arguments)

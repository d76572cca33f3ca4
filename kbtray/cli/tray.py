"""This module starts the tray, or has the one that is already running show a window."""

import os
import time

import click

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import load, load_at_start
from kbtray.core.paths import Folders
from kbtray.processes import ipc
from kbtray.processes.foreground import allow_foreground
from kbtray.storage.locks import Lock

_STARTING_SECONDS = 10


@click.command()
@click.argument("note", default="")
def library(note: str) -> None:
    """Open the library window, with NOTE selected. If the tray is not running, this starts it.

    NOTE is a path, an id or a title.
    """
    start_tray("library", path=_path_of(note) if note else "")


def _path_of(note: str) -> str:
    """Return a note's path in the vault. The app is loaded only here, so that a plain second launch stays quick."""
    app = load("kbtray.app:App")(Folders.locate())
    return str(load("kbtray.cli.editing:find_note")(app, note).path)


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

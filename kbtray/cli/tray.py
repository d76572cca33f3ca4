"""This module starts the tray, or has the one that is already running show a window."""

import os
import time

import click

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import load_at_start
from kbtray.core.paths import Folders
from kbtray.processes import ipc
from kbtray.storage.locks import Lock
from kbtray.ui.desktop.focus import allow_foreground

_STARTING_SECONDS = 10


@click.command()
def library() -> None:
    """Open the library window. If the tray is not running, this starts it."""
    start_tray("library")


def start_tray(request: str = "show") -> None:
    """Run the tray. If one is running already, ask it to "show" its popup or to open its "library"."""
    folders = Folders.locate().create()
    lock = Lock(folders.data / "tray.lock")
    deadline = time.monotonic() + _STARTING_SECONDS
    while not lock.try_acquire():
        allow_foreground()
        if ipc.notify(folders.data, ipc.TRAY, request, token=os.environ.get("XDG_ACTIVATION_TOKEN", "")):
            return
        if time.monotonic() > deadline:
            raise KbtrayError(tr("kbtray is already running, but does not answer."))
        time.sleep(0.05)

    # Qt loads only now, so that a second launch is quick.
    # WORKAROUND: PySide reads the source of every module that is imported after it, so the large ones go first.
    run = load_at_start("kbtray.engine.engine", "kbtray.index.indexer", "kbtray.ui.main:run")
    run(folders, opens_library=request == "library")

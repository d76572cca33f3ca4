"""This module shows a note in the library on behalf of the host, which has no windows of its own."""

import subprocess
import sys
import threading
from pathlib import Path

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.paths import Folders, own_command, without_console
from kbtray.processes import ipc
from kbtray.processes.foreground import allow_foreground


def open_in_library(folders: Folders, path: str) -> None:
    """Have the tray show the note at this path in the vault. If none is running, start one and return at once."""
    allow_foreground()
    if ipc.notify(folders.data, ipc.TRAY, "library", token="", path=path):
        return
    home = ["--home", str(folders.data.parent)] if folders.is_portable else []
    try:
        _start_detached(without_console(own_command(*home, "library", "--", path)))
    except OSError as error:
        raise KbtrayError(tr("Cannot start the tray: {cause}", cause=error)) from error


def _start_detached(command: list[str]) -> None:
    """Start a program that outlives this one and the browser, and that holds none of the browser's pipes."""

    def start(flags: int = 0) -> None:
        nothing = subprocess.DEVNULL
        process = subprocess.Popen(
            command,
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            cwd=Path.home(),
            start_new_session=True,
            creationflags=flags,
        )
        # A tray that ends before this process does would otherwise be left as a zombie.
        threading.Thread(target=process.wait, name="started tray", daemon=True).start()

    if sys.platform == "win32":
        try:
            # Firefox ends all that is in its host's job.
            start(subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # This job lets nothing leave it.
            start()
    else:
        start()

"""The commands that stay running: the tray, the daemon, and their children."""

import os
import signal
import threading
import time

import click

from kbtray.cli.console import open_app, warn
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

_STARTING_SECONDS = 10


def start_tray() -> None:
    from kbtray.core.paths import Folders
    from kbtray.processes import ipc
    from kbtray.storage.locks import Lock
    from kbtray.ui.desktop.focus import allow_foreground

    folders = Folders.locate().create()
    lock = Lock(folders.data / "tray.lock")
    deadline = time.monotonic() + _STARTING_SECONDS
    while not lock.try_acquire():
        allow_foreground()
        if ipc.notify(folders.data, ipc.TRAY, "show", token=os.environ.get("XDG_ACTIVATION_TOKEN", "")):
            return
        if time.monotonic() > deadline:
            raise KbtrayError(tr("kbtray is already running, but does not answer."))
        time.sleep(0.05)

    from kbtray.ui.main import run

    run(folders)


@click.command()
def daemon() -> None:
    """Run the jobs and the sources that need no display, until stopped."""
    from kbtray.engine.engine import Engine

    app = open_app(needs_valid_settings=False)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    resident = Engine(app, tells_tray=True)
    resident.start()
    warn(tr("Running. Notes go to {vault}.", vault=app.vault.root))
    while not stop.wait(1):  # Windows delivers Ctrl+C only between waits
        pass
    resident.stop()


COMMANDS = (daemon,)

"""This module holds `kbtray daemon`, which runs the engine on a computer with no display."""

import signal
import threading

import click

from kbtray.cli.console import open_app, warn
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.engine import Engine
from kbtray.extension.registration import installing


@click.command()
def daemon() -> None:
    """Run the jobs and the sources that need no display, until stopped."""
    app = open_app(needs_valid_settings=False)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    engine = Engine(app, tells_tray=True)
    engine.start()
    try:
        installing.refresh(app.folders)
    except KbtrayError as error:
        warn(str(error))
    warn(tr("Running. Notes go to {vault}.", vault=app.vault.root))
    while not stop.wait(1):  # WORKAROUND: Windows delivers Ctrl+C only between waits.
        pass
    engine.stop()

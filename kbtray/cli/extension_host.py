"""This hidden command is what a browser starts for the extension. Registered wrappers name it, so it keeps its name."""

import os
import sys
from contextlib import suppress

import click

from kbtray.core.loading import load
from kbtray.extension.host import Host
from kbtray.processes.channel import take_over_stdio


@click.command(hidden=True)
def extension_host() -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.setsid()  # A signal to the browser's process group must not cut the saves short.
    incoming, outgoing = take_over_stdio()
    Host(incoming, outgoing, lambda: load("kbtray.cli.console:open_app")(needs_valid_settings=False)).serve()

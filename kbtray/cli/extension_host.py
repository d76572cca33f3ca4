"""This hidden command is what a browser starts for the extension. Registered wrappers name it, so it keeps its name."""

import os
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, cast

import click

from kbtray.core.errors import KbtrayError
from kbtray.core.loading import load, load_at_start
from kbtray.core.paths import Folders
from kbtray.extension.host import Host
from kbtray.processes.channel import take_over_stdio

if TYPE_CHECKING:
    from kbtray.app import App

_REFRESH_AFTER_SECONDS = 20  # The save that started the host is over by then.


@click.command(hidden=True)
def extension_host() -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.setsid()  # A signal to the browser's process group must not cut the saves short.
    incoming, outgoing = take_over_stdio()
    refreshing = threading.Timer(_REFRESH_AFTER_SECONDS, _refresh)
    refreshing.daemon = True
    refreshing.start()
    Host(incoming, outgoing, _open_app).serve()


def _open_app() -> "App":
    open_app = load_at_start("kbtray.app", "kbtray.extension.answers.saving", "kbtray.cli.console:open_app")
    return cast("App", open_app(needs_valid_settings=False))


def _refresh() -> None:
    """Bring the browsers' copy of the extension up to date, for a user who has upgraded and runs no tray."""
    with suppress(KbtrayError):  # `kbtray doctor` reports a set-up that cannot be written.
        load("kbtray.extension.registration.installing:refresh")(Folders.locate())

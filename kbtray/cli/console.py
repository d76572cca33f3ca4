"""This module holds what all commands share. Data goes to stdout; progress and problems go to stderr."""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.events import Events, SettingsChanged
from kbtray.core.loading import import_lock, load
from kbtray.core.logs import start_logging
from kbtray.core.paths import Folders
from kbtray.features import settings_type
from kbtray.processes import ipc
from kbtray.settings.file import SettingsFile
from kbtray.text.folding import printable

if TYPE_CHECKING:
    from kbtray.app import App
    from kbtray.vault.note import Note

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value per line.")


def open_app(*, needs_valid_settings: bool = True) -> "App":
    """Open the app, and start its log. A command that needs only the settings starts faster without it."""
    app: App = load("kbtray.app:App")(Folders.locate())
    start_logging(app.folders.data)
    if needs_valid_settings and app.settings_file.problem:
        raise KbtrayError(app.settings_file.problem)
    return app


def open_settings() -> SettingsFile:
    settings = SettingsFile(Folders.locate().create(), Events(), settings_type())
    if settings.problem:
        raise KbtrayError(settings.problem)
    return settings


def announce_settings() -> None:
    """Tell a running tray or daemon that the settings have changed."""
    for name in (ipc.ENGINE, ipc.TRAY):
        ipc.publish(Folders.locate().data, name, SettingsChanged())


def say(text: str) -> None:
    """Print text, without the control characters by which a note could send commands to the terminal."""
    click.echo(printable(text))


def warn(text: str) -> None:
    click.echo(f"kbtray: {printable(text)}", err=True)


def emit(value: object) -> None:
    """Print a value or a Struct as one line of JSON. Some readers also break lines at U+2028 and U+2029."""
    line = json.dumps(value, ensure_ascii=False, default=msgspec.to_builtins)
    line = line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    click.echo(line.encode(errors="backslashreplace"))  # A file's name need not be UTF-8.


def report(as_json: bool, record: object, text: str) -> None:
    """Print a result: the record if `--json` was given, and otherwise the text."""
    if as_json:
        emit(record)
    else:
        say(text)


def note_record(app: "App", note: "Note") -> dict[str, object]:
    """Return what every command prints about a note as JSON."""
    path = str(app.vault.root / note.path)
    return {"id": note.id, "path": path, "title": note.title, "status": note.status or "ok"}


def questions(words: tuple[str, ...]) -> Iterator[str]:
    """Yield the words as one question or, if they are "-", each line of standard input as it comes."""
    if words == ("-",):
        yield from (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)
    else:
        yield " ".join(words)


class ProgressBar:
    """A ProgressBar shows how far a command has come.

    It appears only on a terminal, and only when the work takes a while.
    """

    def __init__(self, label: str) -> None:
        self._label = label
        self._bar: Any = None

    def show(self, done: int, total: int) -> None:
        if not (total and sys.stderr.isatty()):
            return
        if self._bar is None:
            with import_lock:
                from tqdm import tqdm  # noqa: PLC0415

            self._bar = tqdm(desc=self._label, total=total, unit="", leave=False, delay=0.5, miniters=0)
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

"""This module lets a command group import each command only when it is run, so that `--help` is instant."""

import gc
from collections.abc import Mapping
from typing import Any

import click

from kbtray.core.loading import load


class CommandTable(click.Group):
    """A CommandTable is a click group whose commands are given by name.

    Each entry is `name: ("package.module:command", summary)`. A command with no summary is hidden.
    """

    def __init__(self, *arguments: Any, table: Mapping[str, tuple[str, str]], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._table = table

    def list_commands(self, _: click.Context) -> list[str]:
        return sorted(self._table)

    def get_command(self, _: click.Context, name: str) -> click.Command | None:
        if name not in self._table:
            return None
        gc.disable()  # Importing makes no garbage, and looking for it takes a fifth of the time.
        try:
            command: click.Command = load(self._table[name][0])
        finally:
            gc.freeze()
            gc.enable()
        return command

    def format_commands(self, _: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [(name, summary) for name, (_, summary) in sorted(self._table.items()) if summary]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

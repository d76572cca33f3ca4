"""This module lets a command group import each command only when it is run, so that `--help` is instant."""

from collections.abc import Mapping
from typing import Any

import click

from kbtray.core.loading import load_at_start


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
        return load_at_start(self._table[name][0]) if name in self._table else None

    def format_commands(self, _: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [(name, summary) for name, (_, summary) in sorted(self._table.items()) if summary]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

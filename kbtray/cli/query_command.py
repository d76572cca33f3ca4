"""This module lets a command take a query as its arguments, in which a leading minus excludes and is no option."""

import itertools
from typing import Any

import click


class QueryCommand(click.Command):
    """A QueryCommand passes on `-word` and `-has:highlights` as they are, but still refuses a misspelt option."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # With `-h` as an option, click would take any excluded word that has this letter as a call for help.
        options["context_settings"] = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
        super().__init__(*arguments, **options)

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        known = {name for parameter in self.get_params(context) for name in parameter.opts}
        for word in itertools.takewhile("--".__ne__, arguments):
            if word == "-h":
                return super().parse_args(context, ["--help"])
            if word.startswith("--") and word[2:].isalpha() and word not in known:
                raise click.NoSuchOption(word, ctx=context)
        return super().parse_args(context, arguments)

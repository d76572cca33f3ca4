"""This module is `kbtray doctor`."""

import sys

import click
import msgspec

from kbtray.cli.console import emit, json_option, open_app, say
from kbtray.cli.doctor import run_checks


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the installation, and say how to cure what is wrong."""
    checks = []
    for check in run_checks(open_app(needs_valid_settings=False)):
        checks.append(check)
        if as_json:
            emit(msgspec.to_builtins(check))
        else:
            say(f"{check.status:8}{check.name}: {check.detail}")
    sys.exit(any(check.status == "error" for check in checks))

"""This module shows a code to scan in a terminal, for `kbtray feishu login --scan` and `authorize`."""

import io
import sys
from collections.abc import Sequence

import click
import segno

from kbtray.cli.console import announce_settings, say, warn
from kbtray.core.i18n import tr
from kbtray.feishu.api.device_flow import DeviceFlow
from kbtray.text.folding import printable


def scan_in_terminal(flow: DeviceFlow) -> list[str]:
    """Run a flow to its end, say how it went, and return its problems."""
    result = flow.run(lambda link: _show_code(link, flow.preparation))
    announce_settings()
    for line in (result.summary, *result.advice):
        tell(line)
    return result.problems


def exit_on_problems(problems: Sequence[str]) -> None:
    for problem in dict.fromkeys(problems):
        warn(problem)
    if problems:
        sys.exit(1)


def tell(text: str) -> None:
    """Print guidance to stderr, which leaves stdout to the link and the chosen groups."""
    click.echo(printable(text), err=True)


def _show_code(link: str, preparation: str) -> None:
    drawing = io.StringIO()
    segno.make(link, error="l", micro=False).terminal(drawing, border=2, compact=True)
    for line in drawing.getvalue().splitlines():
        # The drawing inks the light squares, so it would come out inverted in a terminal with a light background.
        click.secho(line, fg="bright_white", bg="black", err=True)
    if preparation:
        tell(preparation)
    tell(tr("Scan this code with Feishu or Lark on your phone, or open its link:"))
    say(link)

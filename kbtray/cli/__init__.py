"""The command line. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import os
import sys
import warnings

import click

from kbtray.cli import capture, child, configure, editing, model, queue, recall, running, search
from kbtray.cli.feishu import bitable, inbox, mirror
from kbtray.core.errors import KbtrayError


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kbtray")
@click.option(
    "--home", metavar="FOLDER", help="Run a separate instance from this folder, as KBTRAY_HOME does."
)
@click.pass_context
def kbtray(context: click.Context, home: str | None) -> None:
    """Save first, organise later.

    With no command, starts the tray. If it is already running, opens the search popup.
    """
    if home:
        os.environ["KBTRAY_HOME"] = home
    if context.invoked_subcommand is None:
        running.start_tray()


for module in (child, capture, editing, search, model, recall, inbox, configure, queue, running):
    for command in module.COMMANDS:
        kbtray.add_command(command)
for command in (*mirror.COMMANDS, *bitable.COMMANDS):
    inbox.feishu.add_command(command)


def main() -> None:
    warnings.simplefilter("ignore", SyntaxWarning)  # jieba's, the first time that it is compiled
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8", errors="replace"
            )  # a Windows pipe would be in a local code page
    try:
        kbtray(prog_name="kbtray", windows_expand_args=False)  # it would change %name%, $name and ? in text
    except (KbtrayError, OSError) as error:  # such as a data folder that cannot be made
        from kbtray.cli.console import warn

        warn(str(error))
        sys.exit(1)
    except ImportError as error:
        from kbtray.core.installation import explain

        sys.exit(f"kbtray: {explain(error)}")

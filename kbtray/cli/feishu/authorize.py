"""This module holds `kbtray feishu authorize`, which lets the mirror read what the user can read."""

import click

from kbtray.cli.console import announce_settings, open_app
from kbtray.cli.feishu.scanning import exit_on_problems, scan_in_terminal, tell
from kbtray.core.i18n import tr
from kbtray.feishu.setup import authorising


@click.command()
@click.option("--forget", is_flag=True, help="Remove your tokens, and read only what is shared with the app.")
def authorize(forget: bool) -> None:
    """Let the mirror read what you can read, by scanning a code. It cannot change anything."""
    app = open_app()
    if forget:
        authorising.withdraw(app)
        announce_settings()
        tell(authorising.reading_as(app))
        return
    exit_on_problems(scan_in_terminal(authorising.Authorisation(app)))
    tell(authorising.reading_as(app))
    tell(tr("To see what there is to mirror, run: kbtray feishu browse"))

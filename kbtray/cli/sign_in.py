"""This module holds `kbtray sign-in`, which opens a site so that the user can sign in to it."""

import sys

import click

from kbtray.capture import browser
from kbtray.cli.console import open_app
from kbtray.cli.waiting import wait_and_report
from kbtray.engine.job_waiter import JobWaiter


@click.command("sign-in")
@click.argument("site")
def sign_in(site: str) -> None:
    """Open a site to sign in to it. Your own links to it are then read with its cookies."""
    app = open_app()
    waiter = JobWaiter(app)
    if not wait_and_report(app, waiter, browser.sign_in(app, site), as_json=False):
        sys.exit(1)

"""This module holds `kbtray secret`, which stores keys in the system keychain and removes them."""

import sys

import click

from kbtray.capture.books.weread.source import start_afresh
from kbtray.cli.console import open_app, warn
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.settings.credentials import NAMES, WEREAD_API_KEY, variable_name
from kbtray.settings.service_secrets import ServiceSecret


@click.group(help=f"Keep secrets in the system keychain: {', '.join(NAMES)}.")
def secret() -> None:
    """Group the commands that store and remove secrets."""


@secret.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Store a secret. It is asked for, or read from standard input, and is never an argument."""
    app, name = open_app(), _secret_name(name)
    stored = ServiceSecret.in_use(app.credentials, app.settings, name)
    stored.set(read_secret(name))
    if name == WEREAD_API_KEY:
        start_afresh(app)
    if stored.service:
        warn(tr("{name} is now in the keychain, for {service} alone.", name=name, service=stored.service))
    else:
        warn(tr("{name} is now in the keychain.", name=name))


@secret.command("delete")
@click.argument("name")
def delete_secret(name: str) -> None:
    """Remove a secret from the keychain."""
    app = open_app()
    ServiceSecret.in_use(app.credentials, app.settings, _secret_name(name)).delete()


def read_secret(prompt: str) -> str:
    value = click.prompt(prompt, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not value.strip():
        raise KbtrayError(tr("The secret is empty."))
    return str(value).strip()


def _secret_name(given: str) -> str:
    for name in NAMES:
        if variable_name(given.replace("-", "_")) == variable_name(name):
            return name
    raise click.UsageError(tr("The secrets are: {names}.", names=", ".join(NAMES)))

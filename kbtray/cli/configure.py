"""`config` and `secret`."""

import json
import sys

import click

from kbtray.cli.console import emit, json_option, open_app, open_settings, say, warn
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr


@click.group()
def config() -> None:
    """Read and change settings. Changes apply at once."""


@config.command("get")
@click.argument("key", default="")
@json_option
def get_setting(key: str, as_json: bool) -> None:
    """Print one setting, a section, or all."""
    import tomlkit

    value = _current(key)
    if as_json:
        emit(value)
    elif isinstance(value, dict):
        say(tomlkit.dumps(value).rstrip())
    else:
        say(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
def set_setting(key: str, value: str) -> None:
    """Change a setting. Write a list as TOML: '["a.com", "b.com"]'."""
    import tomllib

    import msgspec

    from kbtray.core.events import SettingsChanged
    from kbtray.core.paths import Folders
    from kbtray.processes import ipc
    from kbtray.settings.file import expand_home

    parsed: object = value
    if not isinstance(_current(key), str):
        try:
            parsed = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            message = tr('{key} takes a TOML value, such as true, 30 or ["a.com", "b.com"].', key=key)
            raise KbtrayError(message) from None
    if key == "vault":
        open_app().choose_vault(expand_home(value).absolute() if value else None)
    else:
        open_settings().set({key: parsed})
    for name in (ipc.ENGINE, ipc.TRAY):
        ipc.notify(Folders.locate().data, name, "hear", event=msgspec.to_builtins(SettingsChanged()))


def _current(key: str) -> object:
    from kbtray.settings.file import UnknownKeyError

    try:
        return open_settings().get(key)
    except UnknownKeyError as error:
        raise click.UsageError(str(error)) from error


@click.group()
def secret() -> None:
    """Keep secrets in the system keychain: feishu.app_secret and llm.api_key."""


@secret.command("set")
@click.argument("name")
def set_secret(name: str) -> None:
    """Store a secret. It is asked for, or read from standard input, and is never an argument."""
    from kbtray.settings.service_secrets import ServiceSecret

    name = _secret_name(name)
    stored = ServiceSecret.in_use(open_app(), name)
    stored.set(read_secret(name))
    if stored.service:
        warn(tr("{name} is now in the keychain, for {service} alone.", name=name, service=stored.service))
    else:
        warn(tr("{name} is now in the keychain.", name=name))


@secret.command("delete")
@click.argument("name")
def delete_secret(name: str) -> None:
    """Remove a secret from the keychain."""
    from kbtray.settings.service_secrets import ServiceSecret

    ServiceSecret.in_use(open_app(), _secret_name(name)).delete()


def read_secret(prompt: str) -> str:
    value = click.prompt(prompt, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not value.strip():
        raise KbtrayError(tr("The secret is empty."))
    return str(value).strip()


def _secret_name(given: str) -> str:
    from kbtray.settings.credentials import NAMES, variable_name

    open_settings()
    for name in NAMES:
        if variable_name(given.replace("-", "_")) == variable_name(name):
            return name
    raise click.UsageError(tr("The secrets are: {names}.", names=", ".join(NAMES)))


COMMANDS = (config, secret)

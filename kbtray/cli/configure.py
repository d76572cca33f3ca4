"""This module holds `kbtray config`, which reads and changes the settings."""

import json
import tomllib

import click

from kbtray.cli.console import announce_settings, emit, json_option, open_app, open_settings, say
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.features import all_sources
from kbtray.settings.file import UnknownKeyError, expand_home

_SWITCHES = ", ".join(source.switch for source in all_sources())


@click.group(
    help=f"Read and change settings. Changes apply at once.\n\nThese switch the sources: {_SWITCHES}."
)
def config() -> None:
    pass


@config.command("get")
@click.argument("key", default="")
@json_option
def get_setting(key: str, as_json: bool) -> None:
    """Print one setting, a section, or all."""
    value = _current(key)
    if as_json:
        emit(value)
    elif isinstance(value, dict):
        with import_lock:  # It takes as long to load as the rest of the command.
            import tomlkit  # noqa: PLC0415
        say(tomlkit.dumps(value).rstrip())
    else:
        say(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
def set_setting(key: str, value: str) -> None:
    """Change a setting. Write a list as TOML: '["a.com", "b.com"]'."""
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
    announce_settings()


def _current(key: str) -> object:
    try:
        return open_settings().get(key)
    except UnknownKeyError as error:
        raise click.UsageError(str(error)) from error

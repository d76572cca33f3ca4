"""This module holds `kbtray extension`, which sets the browser extension up and removes it."""

import sys

import click

from kbtray.cli.console import announce_settings, json_option, open_settings, report, say, warn
from kbtray.core.i18n import tr
from kbtray.core.paths import Folders
from kbtray.extension.registration import bundle, installing
from kbtray.extension.registration.installing import BrowserState
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.extension.registration.steps import loading_steps


@click.group()
def extension() -> None:
    """The browser extension, which saves the page that you are reading."""


@extension.command()
@json_option
def install(as_json: bool) -> None:
    """Let each browser start kbtray, and show how to load the extension."""
    folders = Folders.locate()
    places = ExtensionPlaces.of(folders)
    states = installing.install(folders, open_settings())
    announce_settings()
    record = {
        "folder": str(places.unpacked),
        "id": bundle.chromium_id(),
        "firefox_archive": str(places.firefox_archive),
        "browsers": [_browser_record(state) for state in states],
    }
    ready = [state.browser for state in states if not state.problem]
    if ready or as_json:
        done = tr("kbtray is registered with {browsers}.", browsers=", ".join(each.name for each in ready))
        report(as_json, record, "\n\n".join([done, *loading_steps(ready, places)]))
    for problem in filter(None, (state.problem for state in states)):
        warn(problem)
    if not states:
        warn(installing.no_browser_advice())
    if not ready or any(state.is_fault for state in states):
        sys.exit(1)


@extension.command()
def uninstall() -> None:
    """Undo the installation, and switch the source off. Notes are kept."""
    folders = Folders.locate()
    try:
        installing.uninstall(folders, open_settings())
    finally:
        announce_settings()
    say(tr("Browsers can no longer start this kbtray."))
    if (folder := ExtensionPlaces.of(folders).unpacked).exists():
        say(tr("Once you have removed the extension in each browser, you can delete {folder}", folder=folder))


def _browser_record(state: BrowserState) -> dict[str, object]:
    entries = () if state.problem else state.browser.entries
    return {
        "name": state.browser.name,
        "manifests": [str(entry.manifest) for entry in entries],
        "registry_keys": [f"HKEY_CURRENT_USER\\{entry.key}" for entry in entries if entry.key],
        "problem": state.problem,
    }

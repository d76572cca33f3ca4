"""This module sets the extension up, keeps that set-up current, and removes it. The commands and the tray share it."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.paths import Folders
from kbtray.extension.feature import EXTENSION
from kbtray.extension.registration import bundle
from kbtray.extension.registration.browsers import KnownBrowser, known_browsers
from kbtray.extension.registration.bundle import BrowserFamily
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.extension.registration.wrapper import wrapper_script
from kbtray.settings.file import SettingsFile
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.storage.locks import Lock


@dataclass(frozen=True)
class BrowserState:
    """A BrowserState says whether a browser that was found can start this kbtray's host, or else why not."""

    browser: KnownBrowser
    problem: str = ""


def install(folders: Folders, settings_file: SettingsFile) -> list[BrowserState]:
    """Register the host with each browser that is found, and switch the source on if any of them took it."""
    places = ExtensionPlaces.of(folders)
    with _lock(folders):
        _write_files(folders)
        states = [_register(browser, places) for browser in known_browsers(places) if browser.is_found]
    if any(not state.problem for state in states):
        settings_file.set({EXTENSION.switch: True})
    return states


def refresh(folders: Folders) -> None:
    """Bring a set-up in step with a kbtray that was upgraded or moved. It takes no browser from another kbtray."""
    places = ExtensionPlaces.of(folders)
    if not places.is_set_up:
        return
    with _lock(folders):
        if not places.is_set_up:  # It was removed while this waited.
            return
        _write_files(folders)
        for entry in (entry for browser in known_browsers(places) for entry in browser.entries):
            if entry.registered_wrapper() == places.wrapper and not entry.is_current(places.wrapper):
                entry.register(places.wrapper)


def uninstall(folders: Folders, settings_file: SettingsFile) -> None:
    """Switch the source off, and remove this kbtray's registrations and files. Whatever can be removed is."""
    places = ExtensionPlaces.of(folders)
    settings_file.set({EXTENSION.switch: False})
    problems = []
    with _lock(folders):
        for entry in {entry for browser in known_browsers(places) for entry in browser.entries}:
            try:
                entry.unregister(places.wrapper)
            except KbtrayError as error:
                problems.append(str(error))
        with storage_errors(places.root), suppress(FileNotFoundError):
            shutil.rmtree(places.root)
    if problems:
        raise KbtrayError("\n".join(problems))


def sandbox_problem(browser: KnownBrowser) -> str:
    return tr(
        "{browser} runs in a sandbox, so it cannot start kbtray. Use its ordinary package.",
        browser=browser.name,
    )


def _register(browser: KnownBrowser, places: ExtensionPlaces) -> BrowserState:
    if not browser.entries:
        return BrowserState(browser, sandbox_problem(browser))
    try:
        for entry in browser.entries:
            entry.register(places.wrapper)
    except KbtrayError as error:
        return BrowserState(browser, f"{browser.name}: {error}")
    return BrowserState(browser)


def _write_files(folders: Folders) -> None:
    """Write whichever of the files differ. The folder itself stays, since a browser drops an extension that is gone."""
    places = ExtensionPlaces.of(folders)
    files = {places.unpacked / path: data for path, data in bundle.read_files().items()}
    files[places.firefox_archive] = bundle.make_archive(BrowserFamily.FIREFOX)
    files[places.wrapper] = wrapper_script(folders)  # It is last, because it marks the set-up as made.
    with storage_errors(places.root):
        for file, data in files.items():
            if not _holds(file, data):
                write_atomic(file, data)
        places.wrapper.chmod(0o700)
        for file in list(places.unpacked.rglob("*")):
            if file.is_file() and file not in files:
                file.unlink()


def _holds(file: Path, data: bytes) -> bool:
    return file.is_file() and file.read_bytes() == data


def _lock(folders: Folders) -> Lock:
    return Lock(folders.data / "browser-extension.lock")

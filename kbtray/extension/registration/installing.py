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
from kbtray.extension.registration.browsers import KnownBrowser, known_browsers, known_entries
from kbtray.extension.registration.bundle import BrowserFamily
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.extension.registration.wrapper import starts_this_program, wrapper_script
from kbtray.settings.file import SettingsFile
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.storage.locks import Lock


@dataclass(frozen=True)
class BrowserState:
    """A BrowserState says whether a browser that was found can start this kbtray's host, or else why not."""

    browser: KnownBrowser
    problem: str = ""

    @property
    def is_fault(self) -> bool:
        """Return whether the problem is one that can be cured, as a browser's sandbox cannot."""
        return bool(self.problem and self.browser.entries)


def install(folders: Folders, settings_file: SettingsFile) -> list[BrowserState]:
    """Register the host with each browser that is found, and switch the source on if any of them took it."""
    places = ExtensionPlaces.of(folders)
    with _lock(folders):
        _write_extension(places)
        _write_wrapper(folders)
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
        if not has_current_files(places):
            _write_extension(places)
        _write_wrapper(folders)
        for entry in known_entries(places):
            if entry.registered_wrapper() == places.wrapper and not entry.is_current(places.wrapper):
                entry.register(places.wrapper)


def uninstall(folders: Folders, settings_file: SettingsFile) -> None:
    """Switch the source off, and remove this kbtray's registrations. Whatever can be removed is.

    The unpacked extension stays. A browser that has loaded it would otherwise show errors in place of the popup,
    which says how to install it again.
    """
    settings_file.set({EXTENSION.switch: False})
    with _lock(folders):
        _remove(ExtensionPlaces.of(folders))


def remove_for_this_program() -> None:
    """Remove each set-up that starts this program, whatever its home, since the program is being uninstalled."""
    usual = ExtensionPlaces.of(Folders.locate())
    entries = known_entries(usual)
    for wrapper in {usual.wrapper, *filter(None, (entry.registered_wrapper() for entry in entries))}:
        places = ExtensionPlaces(wrapper.parent)
        if wrapper.parent.name == usual.root.name and starts_this_program(places):
            with suppress(KbtrayError):  # The rest of the uninstallation must go on.
                _remove(places)
            shutil.rmtree(places.root, ignore_errors=True)


def has_current_files(places: ExtensionPlaces) -> bool:
    """Return whether the browsers' copy of the extension was made from this kbtray's, and lacks no file."""
    files = [places.firefox_archive, *(places.unpacked / path for path in bundle.read_files())]
    return all(map(Path.is_file, files)) and _holds(places.fingerprint, bundle.fingerprint())


def no_browser_advice() -> str:
    return tr("No browser was found. Start Chrome, Edge or Firefox once, and then try again.")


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


def _remove(places: ExtensionPlaces) -> None:
    problems = []
    for entry in known_entries(places):
        try:
            entry.unregister(places.wrapper)
        except KbtrayError as error:
            problems.append(str(error))
    with storage_errors(places.root):
        for file in filter(Path.is_file, list(places.root.glob("*"))):
            file.unlink()
    if problems:
        raise KbtrayError("\n".join(problems))


def _write_extension(places: ExtensionPlaces) -> None:
    """Write whichever of the files differ. The folder itself stays, since a browser drops an extension that is gone."""
    files = {places.unpacked / path: data for path, data in bundle.read_files().items()}
    with storage_errors(places.root):
        for file, data in files.items():
            _write_if_different(file, data)
        for file in list(places.unpacked.rglob("*")):
            if file.is_file() and file not in files and file != places.fingerprint:
                file.unlink()
        _write_if_different(places.firefox_archive, bundle.make_archive(BrowserFamily.FIREFOX))
        _write_if_different(places.fingerprint, bundle.fingerprint())


def _write_wrapper(folders: Folders) -> None:
    wrapper = ExtensionPlaces.of(folders).wrapper
    with storage_errors(wrapper.parent):
        _write_if_different(wrapper, wrapper_script(folders))
        wrapper.chmod(0o700)


def _write_if_different(file: Path, data: bytes) -> None:
    if not _holds(file, data):
        write_atomic(file, data)


def _holds(file: Path, data: bytes) -> bool:
    try:
        return file.read_bytes() == data
    except OSError:
        return False


def _lock(folders: Folders) -> Lock:
    return Lock(folders.data / "browser-extension.lock")

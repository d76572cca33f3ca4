"""This module words the steps by which the user loads the extension into each browser."""

import sys
from collections.abc import Sequence

from kbtray.core.i18n import tr
from kbtray.extension.registration.browsers import KnownBrowser
from kbtray.extension.registration.bundle import BrowserFamily
from kbtray.extension.registration.places import ExtensionPlaces


def loading_steps(browsers: Sequence[KnownBrowser], places: ExtensionPlaces) -> list[str]:
    """Return paragraphs of plain text, with one for each family among these browsers."""
    paragraphs = [tr("The extension is in no store yet, so you load it yourself, once in each browser.")]
    for family, steps in ((BrowserFamily.CHROMIUM, _chromium_steps), (BrowserFamily.FIREFOX, _firefox_steps)):
        if names := [browser.name for browser in browsers if browser.entries[0].family is family]:
            numbered = [f"{number}. {step}" for number, step in enumerate(steps(places), 1)]
            paragraphs.append("\n".join([", ".join(names), *numbered]))
    return paragraphs


def _chromium_steps(places: ExtensionPlaces) -> list[str]:
    return [
        tr("Type chrome://extensions into the address bar, and switch on Developer mode."),
        tr("Click “Load unpacked”, and choose this folder:\n{folder}", folder=places.unpacked),
        _pasting_advice(),
        _keys_advice("Alt+Shift"),
    ]


def _firefox_steps(places: ExtensionPlaces) -> list[str]:
    return [
        tr(
            "Firefox keeps only signed add-ons, and this one is not signed. In Firefox ESR or Developer Edition, "
            "open about:config and set xpinstall.signatures.required to false."
        ),
        tr(
            "Open about:addons, click the gear and “Install Add-on From File”, and choose:\n{file}",
            file=places.firefox_archive,
        ),
        tr(
            "Ordinary Firefox can only try it until it quits: give that file to “Load Temporary Add-on” "
            "in about:debugging#/runtime/this-firefox."
        ),
        _keys_advice("Alt+Shift" if sys.platform == "darwin" else "Ctrl+Alt"),  # See `worker/keys.js`.
    ]


def _keys_advice(keys: str) -> str:
    return tr("Then {keys}+S saves the page that you are reading, and {keys}+H highlights.", keys=keys)


def _pasting_advice() -> str:
    """Return how to reach the folder in the system's dialog, which hides the folders that programs keep data in."""
    keys = {"win32": "Alt+D", "darwin": "Cmd+Shift+G"}.get(sys.platform, "Ctrl+L")
    return tr("If the dialog does not show that folder, press {keys} there and paste its path.", keys=keys)

"""This module knows the browsers of each system: how to tell that one is there, and where it looks for hosts."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from kbtray.extension.registration import registry
from kbtray.extension.registration.bundle import BrowserFamily
from kbtray.extension.registration.manifests import HOST_NAME, HostEntry
from kbtray.extension.registration.places import ExtensionPlaces

_CHROMIUM, _FIREFOX = BrowserFamily.CHROMIUM, BrowserFamily.FIREFOX
_HOSTS = "NativeMessagingHosts"
_SNAP_PROGRAMS = Path("/snap/bin")


@dataclass(frozen=True)
class KnownBrowser:
    """A KnownBrowser is a browser that kbtray can look for on this system.

    Attributes:
        entries: Says where it looks for the host. A browser with none is kept by a sandbox from starting any.
        signs: Lists files and folders, such as its profile folder, of which any one shows that it is installed.
        programs: Names its programs, by which it is found even if it has never been started.
    """

    name: str
    entries: tuple[HostEntry, ...]
    signs: tuple[Path, ...]
    programs: tuple[str, ...] = ()

    @property
    def is_found(self) -> bool:
        # Path.exists would raise for a folder that may not be entered.
        return any(map(os.path.exists, self.signs)) or any(map(_has_program, self.programs))


def known_browsers(places: ExtensionPlaces) -> list[KnownBrowser]:
    by_system = {"win32": lambda: _on_windows(places), "darwin": _on_macos}
    return by_system.get(sys.platform, _on_linux)()


def known_entries(places: ExtensionPlaces) -> set[HostEntry]:
    """Return every place in which the host may be registered, even by a browser that has been removed since."""
    return {entry for browser in known_browsers(places) for entry in browser.entries}


def _on_linux() -> list[KnownBrowser]:
    home, config = Path.home(), platformdirs.user_config_path()
    chrome_config = Path(os.environ.get("CHROME_CONFIG_HOME") or config)

    def like_chrome(name: str, profile: Path, *programs: str) -> KnownBrowser:
        return KnownBrowser(name, (_file_entry(_CHROMIUM, profile / _HOSTS),), (profile,), programs)

    def flatpak(name: str, app_id: str) -> KnownBrowser:
        return KnownBrowser(f"{name} (Flatpak)", (), (home / ".var/app" / app_id,))

    # Firefox reads this folder wherever its profiles are. Its Snap does so too, through a portal.
    firefox = _file_entry(_FIREFOX, home / ".mozilla/native-messaging-hosts")
    firefox_signs = (home / ".mozilla/firefox", config / "mozilla/firefox", _SNAP_PROGRAMS / "firefox")
    return [
        like_chrome("Chrome", chrome_config / "google-chrome", "google-chrome", "google-chrome-stable"),
        like_chrome("Chrome Beta", chrome_config / "google-chrome-beta", "google-chrome-beta"),
        like_chrome("Chromium", chrome_config / "chromium", "chromium", "chromium-browser"),
        like_chrome("Edge", config / "microsoft-edge", "microsoft-edge", "microsoft-edge-stable"),
        like_chrome("Brave", config / "BraveSoftware/Brave-Browser", "brave-browser", "brave"),
        like_chrome("Vivaldi", config / "vivaldi", "vivaldi", "vivaldi-stable"),
        KnownBrowser("Firefox", (firefox,), firefox_signs, ("firefox", "firefox-esr")),
        KnownBrowser("Chromium (Snap)", (), (home / "snap/chromium", _SNAP_PROGRAMS / "chromium")),
        KnownBrowser("Brave (Snap)", (), (home / "snap/brave", _SNAP_PROGRAMS / "brave")),
        flatpak("Chrome", "com.google.Chrome"),
        flatpak("Chromium", "org.chromium.Chromium"),
        flatpak("Edge", "com.microsoft.Edge"),
        flatpak("Brave", "com.brave.Browser"),
        flatpak("Firefox", "org.mozilla.firefox"),
    ]


def _on_macos() -> list[KnownBrowser]:
    support = Path.home() / "Library/Application Support"

    def signs(profile: str, app: str) -> tuple[Path, ...]:
        return support / profile, Path("/Applications", app), Path.home() / "Applications" / app

    def like_chrome(name: str, app: str, *profiles: str) -> KnownBrowser:
        entries = tuple(_file_entry(_CHROMIUM, support / profile / _HOSTS) for profile in profiles)
        return KnownBrowser(name, entries, signs(f"{profiles[0]}/Local State", app))

    firefox = _file_entry(_FIREFOX, support / "Mozilla" / _HOSTS)
    return [
        like_chrome("Chrome", "Google Chrome.app", "Google/Chrome"),
        like_chrome("Chromium", "Chromium.app", "Chromium"),
        like_chrome("Edge", "Microsoft Edge.app", "Microsoft Edge"),
        like_chrome("Brave", "Brave Browser.app", "BraveSoftware/Brave-Browser", "Google/Chrome"),
        like_chrome("Vivaldi", "Vivaldi.app", "Vivaldi"),
        like_chrome("Arc", "Arc.app", "Arc/User Data"),
        KnownBrowser("Firefox", (firefox,), signs("Firefox", "Firefox.app")),
    ]


def _on_windows(places: ExtensionPlaces) -> list[KnownBrowser]:
    local, roaming = platformdirs.user_data_path(), platformdirs.user_data_path(roaming=True)
    chrome = r"Google\Chrome"

    def entry(family: BrowserFamily, key: str) -> HostEntry:
        return HostEntry(family, places.root / f"host-{family}.json", rf"Software\{key}\{_HOSTS}\{HOST_NAME}")

    def like_chrome(name: str, profile: str, program: str, *keys: str) -> KnownBrowser:
        entries = tuple(entry(_CHROMIUM, key) for key in keys)
        return KnownBrowser(name, entries, (local / profile / "User Data",), (program,))

    return [
        like_chrome("Chrome", chrome, "chrome.exe", chrome),
        like_chrome("Chromium", "Chromium", "chromium.exe", "Chromium"),
        like_chrome("Edge", r"Microsoft\Edge", "msedge.exe", r"Microsoft\Edge"),
        like_chrome("Brave", r"BraveSoftware\Brave-Browser", "brave.exe", chrome),
        like_chrome("Vivaldi", "Vivaldi", "vivaldi.exe", chrome),
        like_chrome("QQ Browser", r"Tencent\QQBrowser", "QQBrowser.exe", r"Tencent\QQBrowser", chrome),
        like_chrome("360 Chrome", r"360Chrome\Chrome", "360chrome.exe", r"360Chrome\Chrome", chrome),
        like_chrome("360 ChromeX", r"360ChromeX\Chrome", "360ChromeX.exe", r"360ChromeX\Chrome", chrome),
        KnownBrowser(
            "Firefox", (entry(_FIREFOX, "Mozilla"),), (roaming / "Mozilla/Firefox",), ("firefox.exe",)
        ),
    ]


def _file_entry(family: BrowserFamily, folder: Path) -> HostEntry:
    return HostEntry(family, folder.absolute() / f"{HOST_NAME}.json")


def _has_program(name: str) -> bool:
    if sys.platform == "win32":
        return registry.has_program(name)
    program = shutil.which(name)
    return program is not None and Path(program).parent != _SNAP_PROGRAMS

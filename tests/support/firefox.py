"""This module runs real Firefox in Chromium's place, so that the same tests and benchmarks can be tried in it.

pytest -p tests.support.firefox TESTS...
python -m tests.support.firefox BENCHMARK-MODULE ARG...
"""

import json
import re
import runpy
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import psutil

from kbtray.extension.registration import bundle
from tests.support import chromium, screen
from tests.support.devtools import Target
from tests.support.instance import wait_for
from tests.support.marionette import Marionette

_PREFERENCES = {
    "marionette.port": 0,
    # Nothing listens on port 9, and loopback addresses go round a proxy.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": 9,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": 9,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    # The address bar must offer no real site or search, which a test's Enter could choose.
    "browser.urlbar.suggest.topsites": False,
    "browser.urlbar.suggest.searches": False,
    "browser.urlbar.suggest.bookmark": False,
    "keyword.enabled": False,
    "extensions.background.idle.timeout": 3_600_000,
    "focusmanager.testmode": False,  # Marionette would have windows pretend to have the focus.
    "security.allow_unsafe_subscript_loads": True,  # marionette.js sends scripts to pages as data: addresses.
}


class Firefox(chromium.Chromium):
    """A Firefox has the archive that kbtray makes for it as a temporary add-on."""

    def __init__(self, folder, environment, *, is_allowed=False, **_):
        self._config, self._profile = folder / "config", folder / "firefox"
        self._manifests = Path(environment["HOME"], ".mozilla/native-messaging-hosts")
        self._profile.mkdir(parents=True)
        lines = (
            f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in _PREFERENCES.items()
        )
        (self._profile / "user.js").write_text("\n".join(lines))
        self._add_on = folder / "add-on"
        zipfile.ZipFile(BytesIO(bundle.make_archive(bundle.BrowserFamily.FIREFOX))).extractall(self._add_on)
        if is_allowed:
            self._add_on = chromium.with_permissions_granted(self._add_on, folder / "allowed")
        command = ["firefox-esr", "--marionette", "--remote-allow-system-access", "--profile", self._profile]
        with (folder / "firefox.out").open("w") as output:
            self._process = subprocess.Popen(
                [*command, "--no-remote", "about:blank"],
                env=environment | {"XDG_CONFIG_HOME": str(self._config)},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.devtools = None
        try:
            self._connect()
        except BaseException:
            self.kill()
            raise

    def _connect(self):
        file = self._profile / "MarionetteActivePort"
        self.devtools = Marionette(int(wait_for(lambda: file.exists() and file.read_text(), seconds=60)))
        self.devtools.send("WebDriver:MaximizeWindow")
        self.devtools.send("Addon:Install", path=str(self._add_on), temporary=True)
        self.worker = wait_for(lambda: self._find("_generated_background_page"))
        wait_for(
            lambda: "Alt+Shift" not in self.worker.evaluate("chrome.commands.getAll().then(JSON.stringify)")
        )

    def _find(self, path):
        found = (each for each in self.devtools.targets() if each["url"].startswith("moz-extension://"))
        return next((Target(self.devtools, each["targetId"]) for each in found if path in each["url"]), None)

    def open(self, url):
        if not url.startswith("chrome:"):
            return super().open(url)
        # No script of the tests can enter one of Firefox's own pages either, so only its title shows that it is there.
        tab = Target(
            self.devtools, self.devtools.call("Target.createTarget", url="about:license")["targetId"]
        )
        wait_for(lambda: any(each["title"] == "Licenses" for each in self.devtools.targets()))
        tab.call("Page.bringToFront")
        return tab

    def press(self, *keys):
        if "ctrl+l" in keys:
            time.sleep(1)  # A page that is still loading would replace what is typed into the address bar.
        super().press(*keys)

    def choose_from_menu(self, tab, selector, *keys):
        """Take the keys for Chromium's menu. In Firefox's, the extension's item or submenu is the last."""
        own_keys = ["Up", "Right", *keys[2:]] if keys[0] == "k" else ["Up", "Return"]
        super().choose_from_menu(tab, selector, "shift")
        for key in own_keys:
            time.sleep(0.5)  # A menu ignores keys while it is opening.
            self.press(key)

    def allow(self, ask):
        granted = "chrome.permissions.getAll().then(JSON.stringify)"
        before = self.worker.evaluate(granted)
        ask()
        wait_for(lambda: self.devtools.call("Firefox.isAsking"))
        # The question ignores a press that comes soon after its opening.
        wait_for(lambda: self.worker.evaluate(granted) != before or self.press("alt+a"), interval=1)
        # The popup stays open without the keyboard, whereas Chromium closes it and the extension opens another.
        self.devtools.call("Firefox.closePopup")
        wait_for(lambda: not self.has_popup())
        self.click_button()

    def address_bar_suggestions(self):
        return self.devtools.call("Firefox.getSuggestions")

    def hosts(self):
        found = []
        for child in psutil.Process(self._process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if child.cmdline()[-1:] == [bundle.firefox_id()]:
                    found += [child, *child.children(recursive=True)]
        return found

    def registered_program(self):
        (manifest,) = self._manifests.glob("*.json")
        return Path(json.loads(manifest.read_text("utf-8"))["path"])

    def unregister(self):
        shutil.rmtree(self._manifests, ignore_errors=True)


def stand_in_for_chromium():
    """Start Firefox wherever Chromium is asked for, and press the keys that the extension has in Firefox."""
    chromium.Chromium, xdotool = Firefox, screen.xdotool

    def translate(word):
        # Firefox ignores the Linefeed key, which xdotool types for a newline.
        return re.sub(r"^alt\+shift\+", "ctrl+alt+", str(word)).replace("\n", "\r")

    screen.xdotool = lambda *words: xdotool(*map(translate, words))


def pytest_load_initial_conftests():
    stand_in_for_chromium()


if __name__ == "__main__":
    stand_in_for_chromium()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")

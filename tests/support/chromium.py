"""This module runs real Chromium with the extension on the test desktop. It can reach only loopback servers."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from kbtray.core.paths import RESOURCES
from tests.support import screen
from tests.support.devtools import DevTools, DevToolsError, Target
from tests.support.instance import eventually, wait_for

EXTENSION = RESOURCES / "extension"
_POPUP = "/popup/popup.html"
_IS_READY = "document.hasFocus() && Boolean(document.querySelector('main:not([hidden])'))"
# Only an event of the pointer tells exactly where a page is on the screen.
_FOLLOW_POINTER = """{
  window.middleOnScreen = null;
  document.onmousemove = (event) => {
    const box = document.querySelector(%s).getBoundingClientRect();
    const [left, top] = [event.screenX - event.clientX, event.screenY - event.clientY];
    window.middleOnScreen = [left + box.x + box.width / 2, top + box.y + box.height / 2].map(Math.round);
  };
}"""
_DEEP_TEXT = """(function textOf(node) {
  return node.data ?? [...(node.shadowRoot ?? node).childNodes].map(textOf).join("");
})(document)"""
_FLAGS = (
    "--proxy-server=127.0.0.1:9",  # Nothing listens there, and loopback addresses go round a proxy.
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--password-store=basic",
    "--remote-debugging-port=0",
    "--start-maximized",
)


def with_permissions_granted(extension, copy):
    """Copy the extension, and make its optional permissions required ones, which a browser grants on loading."""
    shutil.copytree(extension, copy)
    manifest = json.loads((copy / "manifest.json").read_text("utf-8"))
    manifest["permissions"] += manifest.pop("optional_permissions")
    manifest["host_permissions"] = manifest.pop("optional_host_permissions")
    (copy / "manifest.json").write_text(json.dumps(manifest))
    return copy


def install(kb, folder):
    """Register the instance with the Chromium whose profile is in this folder. Return what the command prints."""
    (folder / "config/chromium").mkdir(parents=True, exist_ok=True)
    kb.env["XDG_CONFIG_HOME"] = str(folder / "config")
    (installed,) = kb.json("extension", "install")
    return installed


def _has_menu():
    windows = screen.xdotool("search", "--onlyvisible", "--maxdepth", 1, "--name", "").split()
    types = (
        subprocess.run(["xprop", "-id", each, "_NET_WM_WINDOW_TYPE"], capture_output=True) for each in windows
    )
    return any(b"_MENU" in found.stdout for found in types)


class Popup(Target):
    """A Popup is the extension's, used with real keys."""

    def await_text(self, text, selector="main:not([hidden]) h1"):
        eventually(lambda: text if text in (shown := self.text(selector)) else shown, text)

    def use(self, selector):
        """Press a button or a switch, once it can be pressed."""
        element = f"document.querySelector({json.dumps(selector)})"
        wait_for(lambda: self.evaluate(f"{element}?.checkVisibility() && !{element}.disabled"))
        self.evaluate(f"{element}.focus()")
        screen.press("space")


class Chromium:
    """A Chromium has its profile in `folder`. It knows no host until `register` is called."""

    def __init__(self, folder, environment, *, extension=EXTENSION, is_allowed=False, flags=()):
        self._config = folder / "config"
        self._profile = self._config / "chromium"
        self._profile.mkdir(parents=True, exist_ok=True)
        if is_allowed:
            extension = with_permissions_granted(extension, folder / "extension")
        command = ["chromium", *_FLAGS, *flags, f"--load-extension={extension}", "about:blank"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        with (folder / "chromium.out").open("w") as output:
            self._process = subprocess.Popen(
                command,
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
        file = self._profile / "DevToolsActivePort"
        port, path = wait_for(lambda: file.exists() and file.read_text().split())
        self.devtools = DevTools(f"ws://127.0.0.1:{port}{path}")
        # A worker that DevTools is attached to is never stopped for being idle.
        self.worker = wait_for(lambda: self._find("/worker/main.js"))
        wait_for(lambda: self.worker.evaluate("globalThis.chrome?.commands?.onCommand.hasListeners()"))

    def _find(self, path):
        for target in self.devtools.targets():
            if target["url"].startswith("chrome-extension://") and path in target["url"]:
                return Target(self.devtools, target["targetId"])
        return None

    def register(self, kb):
        """Run `kbtray extension install`, so that this browser saves into that instance."""
        self.kill_hosts()  # One may have been starting as the last test ended.
        return install(kb, self._config.parent)

    def open(self, url):
        """Open a page in a new tab, and return it once it has loaded and has the keyboard."""
        tab = Target(self.devtools, self.devtools.call("Target.createTarget", url=url)["targetId"])
        is_ready = f"document.readyState == 'complete' && location.href.startsWith({json.dumps(url[:4])})"

        def has_loaded():
            with suppress(DevToolsError):  # The blank page that a tab starts with may go at any moment.
                return tab.evaluate(is_ready)

        wait_for(has_loaded)
        self.focus(tab)
        return tab

    def focus(self, tab):
        wait_for(lambda: tab.call("Page.bringToFront") or tab.evaluate("document.hasFocus()"))

    def press(self, *keys):
        screen.press(*keys)

    def popup(self):
        """Wait until the popup is open and has the keyboard, and return it. It then no longer closes by itself."""

        def ready():
            with suppress(DevToolsError):  # An earlier popup may still be closing.
                popup = self._find(_POPUP)
                return popup and popup.evaluate(_IS_READY) and popup

        popup = Popup(self.devtools, wait_for(ready).id)
        popup.evaluate("dispatchEvent(new Event('wheel'))")
        return popup

    def has_popup(self):
        return any(_POPUP in target["url"] for target in self.devtools.targets())

    def close_popup(self):
        self.press("Escape")
        wait_for(lambda: not self.has_popup())

    def badge(self, what="BadgeText"):
        """Return the badge of the active tab's toolbar button, or its "Title"."""
        tabs = "chrome.tabs.query({active: true, lastFocusedWindow: true})"
        return self.worker.evaluate(f"{tabs}.then(([tab]) => chrome.action.get{what}({{tabId: tab.id}}))")

    def click_button(self):
        """Open the popup as the toolbar button does. Unlike a click, this grants no access to the tab."""
        self.worker.evaluate("chrome.action.openPopup()")

    def choose_from_menu(self, tab, selector, *keys):
        """Click the middle of an element with the right button, and press keys in the menu that opens."""
        tab.evaluate(_FOLLOW_POINTER % json.dumps(selector))
        # A page takes no input until it has been drawn, so the pointer moves until the page notices it.
        places = itertools.cycle([300, 310])
        x, y = wait_for(
            lambda: screen.xdotool("mousemove", next(places), 400) or tab.evaluate("middleOnScreen")
        )
        screen.xdotool("mousemove", x, y, "click", 3)
        wait_for(_has_menu)
        self.press(*keys)
        screen.xdotool("mousemove", 5, 700)

    def allow(self, ask):
        """Call a function that has the popup ask for a permission, and press Allow."""
        granted = "chrome.permissions.getAll().then(JSON.stringify)"
        before = self.worker.evaluate(granted)
        ask()
        wait_for(lambda: not self.has_popup())  # The question takes its place.
        for keys in (["Tab", "space"], ["space"], ["space"]):  # The focus starts on Deny.
            time.sleep(1)  # The question ignores a press that comes soon after its opening, or after another.
            self.press(*keys)
            with suppress(AssertionError):
                wait_for(lambda: self.worker.evaluate(granted) != before, seconds=5)
                return
        raise AssertionError("the browser did not grant the permission")

    def address_bar_suggestions(self):
        """Return the text of the list below the address bar, which Chromium draws as a page of its own."""
        lists = [
            each for each in self.devtools.targets() if each["url"].endswith("omnibox-popup.top-chrome/")
        ]
        return "".join(Target(self.devtools, each["targetId"]).evaluate(_DEEP_TEXT) for each in lists)

    def hosts(self):
        """Return the processes of the hosts that this browser has started, with their wrappers and children."""
        found = []
        for child in psutil.Process(self._process.pid).children():
            with suppress(psutil.Error):
                if any(word.startswith("chrome-extension://") for word in child.cmdline()):
                    found += [child, *child.children(recursive=True)]
        return found

    def kill_hosts(self):
        for process in self.hosts():
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def reset(self):
        """Leave one blank tab and no host, for the next test."""
        earlier = [target["targetId"] for target in self.devtools.targets() if target["type"] == "page"]
        self.devtools.call("Target.createTarget", url="about:blank")
        for target_id in earlier:
            with suppress(DevToolsError):  # The popup closes by itself.
                self.devtools.call("Target.closeTarget", targetId=target_id)
        wait_for(lambda: not any(target["targetId"] in earlier for target in self.devtools.targets()))
        self.devtools.call("Storage.clearCookies")
        self.unregister()

    def registered_program(self):
        (manifest,) = self._profile.glob("NativeMessagingHosts/*.json")
        return Path(json.loads(manifest.read_text("utf-8"))["path"])

    def unregister(self):
        shutil.rmtree(self._profile / "NativeMessagingHosts", ignore_errors=True)
        self.kill_hosts()

    def kill(self):
        """End the browser and its children at once, as a crash would."""
        if self.devtools:
            self.devtools.close()
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

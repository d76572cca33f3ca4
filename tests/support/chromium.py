"""This module runs real Chromium with the extension on the test desktop. It can reach only loopback servers."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from kbtray.core.paths import RESOURCES
from tests.support import screen
from tests.support.devtools import DevTools, DevToolsError, Target
from tests.support.instance import eventually, wait_for

EXTENSION = RESOURCES / "extension"
_POPUP = "/popup/popup.html"
_IS_READY = "document.hasFocus() && Boolean(document.querySelector('main:not([hidden])'))"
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

    def __init__(self, folder, environment, *, is_allowed=False, flags=()):
        self._config = folder / "config"
        self._profile = self._config / "chromium"
        self._profile.mkdir(parents=True)
        extension = with_permissions_granted(EXTENSION, folder / "extension") if is_allowed else EXTENSION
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
        kb.env["XDG_CONFIG_HOME"] = str(self._config)
        (installed,) = kb.json("extension", "install")
        return installed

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

    def hosts(self):
        """Return the process ids of the hosts that this browser is running."""
        found = []
        for children in Path(f"/proc/{self._process.pid}/task").glob("*/children"):
            with suppress(FileNotFoundError, ProcessLookupError):
                pids = children.read_text().split()
                found += [
                    int(pid) for pid in pids if b"extension-host" in Path(f"/proc/{pid}/cmdline").read_bytes()
                ]
        return found

    def kill_hosts(self):
        for pid in self.hosts():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not self.hosts())

    def reset(self):
        """Leave one blank tab and no host, for the next test."""
        earlier = [target["targetId"] for target in self.devtools.targets() if target["type"] == "page"]
        self.devtools.call("Target.createTarget", url="about:blank")
        for target_id in earlier:
            with suppress(DevToolsError):  # The popup closes by itself.
                self.devtools.call("Target.closeTarget", targetId=target_id)
        wait_for(lambda: not any(target["targetId"] in earlier for target in self.devtools.targets()))
        self.kill_hosts()
        shutil.rmtree(self._profile / "NativeMessagingHosts", ignore_errors=True)

    def kill(self):
        """End the browser and its children at once, as a crash would."""
        if self.devtools:
            self.devtools.close()
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

"""This script photographs each state of the browser extension's popup in real Chromium, in each language and theme.

    .venv/bin/python -m scripts.extension_screenshots FOLDER [LOOK...]

Each look gets a subfolder. `saved.png` of `en-light` is `docs/extension.png`, and that of `zh-light` is its Chinese
twin, each with a grey border. The Chinese looks need Debian's chromium-l10n.
"""

import argparse
import base64
import os
import shutil
import tempfile
import tomllib
from contextlib import ExitStack
from pathlib import Path

from tests.support import screen
from tests.support.chromium import Chromium
from tests.support.essays import essay
from tests.support.fixtures.desktop import private_desktop
from tests.support.instance import Instance, wait_for
from tests.support.sample_articles import capture
from tests.support.sample_files import png
from tests.support.site import Site, article

LOOKS = [f"{language}-{theme}" for language in ("en", "zh") for theme in ("light", "dark")]
PARTS = ("setting_up", "saving", "highlighting", "searching", "all_tabs", "obstacles")
SITE_NAME = "blog.example"


class PopupTour:
    """A PopupTour drives one browser, and has a method for each of `PARTS`."""

    def __init__(self, folder, language, kb, browser, site):
        self.folder, self.kb, self.browser, self.site = folder, kb, browser, site
        samples = Path(__file__).with_name("sample_notes.toml").read_text("utf-8")
        self.sample = tomllib.loads(samples)[language]
        self.first, *self.others = self.sample["notes"]
        for note in self.others:
            capture(kb.app, **note)

    def open(self, path, page):
        self.site.serve(path, page)
        self.tab = self.browser.open(f"http://{SITE_NAME}{path}")

    def press(self, key, awaited):
        self.browser.press(key)
        self.popup = self.browser.popup()
        self.await_shown(awaited)

    def await_shown(self, selector):
        wait_for(lambda: self.popup.evaluate(f"document.querySelector('{selector}')?.checkVisibility()"))

    def await_end(self):
        wait_for(lambda: "…" not in self.popup.text("main:not([hidden])"))

    def shoot(self, name):
        wait_for(lambda: self.popup.evaluate("Math.abs(innerHeight - document.body.offsetHeight) < 2"))
        picture = self.popup.call("Page.captureScreenshot")["data"]
        (self.folder / f"{name}.png").write_bytes(base64.b64decode(picture))

    def setting_up(self):
        self.open("/hybrid-search", article(self.first["title"], f"<span>{self.sample['remark']}</span>"))
        self.press("alt+shift+s", "#retry")
        self.shoot("no-host")
        self.browser.register(self.kb)

    def saving(self):
        self.popup.use("#retry")
        self.await_shown("#result [data-tone=working]")
        self.shoot("saving")
        self.await_shown("#badge-offer")
        self.await_end()
        self.shoot("first-save")
        self.popup.use("#refuse-tabs")
        self.popup.evaluate("document.querySelector('#tag').focus()")
        self.popup.call("Input.insertText", text=self.others[0]["tags"][0][0])
        self.await_shown("#completions")
        self.shoot("completing")
        self.browser.press("BackSpace")
        self.popup.call("Input.insertText", text=",".join(self.first["tags"]))
        self.browser.press("Tab")
        self.popup.call("Input.insertText", text=self.sample["remark"])
        self.shoot("saved")
        self.browser.close_popup()
        self.press("alt+shift+s", "#kept-remark")
        self.popup.use("#private")
        self.await_shown("#remember")
        self.await_end()
        self.shoot("already-saved")

        self.site.serve("/0.png", png(size=(300, 200)), "image/png")
        self.site.handle("/1.png", lambda request: self.site.closing.wait())
        self.open("/album", essay(self.others[1]["title"], "<img src=/0.png>", "<img data-src=/1.png>"))
        self.press("alt+shift+s", '#pictures[value="1"]')
        self.shoot("pictures")
        self.open("/soon", "<title>Soon</title><p>Coming soon.</p>")
        self.press("alt+shift+s", "#result [data-tone=warning]")
        self.shoot("short")
        self.popup.use("#undo")
        self.await_shown("#result [data-tone=neutral]")
        self.shoot("undone")

    def highlighting(self):
        self.tab = self.browser.open(f"http://{SITE_NAME}/hybrid-search")
        self.press("alt+shift+h", "#result [data-tone=neutral]")
        self.shoot("nothing-selected")
        self.tab.evaluate("getSelection().selectAllChildren(document.querySelector('span'))")
        self.press("alt+shift+h", "#painting-offer")
        self.shoot("highlighted")

    def searching(self):
        self.browser.close_popup()
        self.press("alt+shift+f", "#search")
        self.popup.call("Input.insertText", text=self.sample["query"])
        self.await_shown("#hits mark")
        self.shoot("search")
        self.browser.press("ctrl+a")
        screen.type_text("tag:xylophone")
        self.await_shown("#no-hits")
        self.shoot("no-hits")

    def all_tabs(self):
        for number, note in enumerate(self.others[2:6]):
            self.open(f"/{number}", essay(note["title"]))
        self.browser.worker.evaluate(
            "chrome.tabs.query({index: 6}).then(([tab]) => chrome.tabs.discard(tab.id))"
        )
        self.press("alt+shift+s", "#undo")
        self.popup.use("#save-all")
        self.await_shown("#allow-all-tabs")
        self.shoot("all-tabs-reason")
        self.browser.allow(lambda: self.popup.use("#allow-all-tabs"))
        self.popup = self.browser.popup()
        self.await_shown("#tab-rows")
        self.shoot("all-tabs")
        self.site.closing.set()
        self.await_shown("#all-tabs .outcome[data-tone=warning]")
        self.shoot("all-tabs-summary")

    def obstacles(self):
        self.browser.open("chrome://version")
        self.press("alt+shift+s", "#result [data-tone=error]")
        self.shoot("unreadable")
        shutil.move(self.kb.vault, self.kb.home / "unplugged")
        self.open("/held", essay(self.others[6]["title"]))
        self.press("alt+shift+s", "#result [data-tone=warning]")
        self.shoot("held")
        self.kb.set(sources__extension=False)
        self.press("alt+shift+s", "#retry")
        self.shoot("switched-off")


def take(folder, look):
    language, theme = look.split("-")
    (folder / look).mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        Site() as site,
        ExitStack() as stack,
    ):
        os.environ["HOME"] = scratch  # The host is registered for the browsers of this folder alone.
        kb = Instance(Path(scratch) / "kbtray")
        kb.set(language=language, capture__use_browser=False)
        # The sample site's name leads to the loopback server, and kbtray's own requests go nowhere.
        flags = [
            f"--host-resolver-rules=MAP {SITE_NAME}:80 127.0.0.1:{site.server_port}",
            f"--proxy-bypass-list={SITE_NAME}",
            "--force-device-scale-factor=2",
            *(["--force-dark-mode"] if theme == "dark" else []),
        ]
        proxies = dict.fromkeys(["http_proxy", "https_proxy"], "http://127.0.0.1:9")
        environment = kb.env | proxies | {"LANGUAGE": "zh_CN" if language == "zh" else "en"}
        browser = Chromium(Path(scratch), environment, flags=flags)
        stack.callback(browser.kill)
        stack.callback(browser.kill_hosts)
        tour = PopupTour(folder / look, language, kb, browser, site)
        for part in PARTS:
            getattr(tour, part)()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("looks", nargs="*", metavar="LOOK", default=LOOKS, help=", ".join(LOOKS))
    options = parser.parse_args()
    os.environ["DESKTOP_SCREEN"] = "2000x1500x24"
    with private_desktop() as variables:
        os.environ |= variables
        for look in options.looks:
            take(options.folder, look)


if __name__ == "__main__":
    main()

"""This script photographs every window of the real tray, in each language, theme and size of screen.

    .venv/bin/python -m scripts.screenshots FOLDER [LOOK...] [--only PART]...

Each look gets a private desktop and a subfolder. `popup.png` and `library.png` of `en-light-200` are the pictures in
`docs/`, and those of `zh-light-200` are their Chinese twins.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QRect, Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMenu, QScrollArea

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.setup.scopes import of_user
from kbtray.ui.feishu.place_tree import PlaceTree
from kbtray.ui.main import start
from kbtray.ui.settings.secret_field import SecretField
from kbtray.ui.settings.window import _PAGES
from tests.support import screen
from tests.support.book_exports import clipping
from tests.support.essays import essay
from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.cloud import Cloud
from tests.support.fake_model import FakeModel
from tests.support.fake_weread import FakeWeRead
from tests.support.instance import Instance, wait_for
from tests.support.qr_codes import read_window
from tests.support.sample_articles import capture
from tests.support.site import Site, article

SCREENS = {"100": ("1280x800", 1), "200": ("2880x1880", 2), "small": ("1920x1080", 2)}
LOOKS = [
    f"{language}-{theme}-{size}"
    for size in SCREENS
    for language in ("en", "zh")
    for theme in ("light", "dark")
]
PARTS = (
    "first_run",
    "reading",
    "searching",
    "forgiving",
    "conversing",
    "capturing",
    "fetching_again",
    "offering",
    "menus",
    "dialogs",
    "library",
    "settings",
    "books",
    "feishu",
)
HERE = Path(__file__).parent


def run_for(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


def until(condition):
    return wait_for(lambda: run_for(0.05) or condition(), interval=0)


def press(*keys):
    for key in keys:
        screen.press(key)
        run_for(0.1)


class Tour:
    """A Tour runs the tray in this process, and has a method for each of `PARTS`."""

    def __init__(self, folder, language, theme, home, site):
        self.folder, self.site = folder, site
        self.sample = tomllib.loads((HERE / "sample_notes.toml").read_text("utf-8"))[language]
        self.kb = Instance(home)
        self.kb.set(language=language, theme=theme, reviews__summaries=False)
        self.kb.set(
            capture__trusted_hosts=["127.0.0.1"], capture__use_browser=False, capture__save_images=False
        )
        os.environ["KBTRAY_HOME"] = str(home)
        self.qt, self.shell = start(self.kb.folders)
        sys.excepthook = sys.__excepthook__
        self.popup, self.toasts = self.shell.windows.popup, self.shell._ui.toasts

    def shoot(self, name, window=None):
        """Save what the screen shows where the window is, with any open menus."""
        run_for(0.4)
        window = window() if callable(window) else window
        area = window.frameGeometry() if window else QRect()
        for menu in self.qt.topLevelWidgets():
            if isinstance(menu, QMenu) and menu.isVisible():
                area |= menu.frameGeometry()
        assert self.qt.primaryScreen().grabWindow(0, *area.getRect()).save(str(self.folder / f"{name}.png"))

    def active(self):
        return until(QApplication.activeWindow)

    def close(self):
        press("Escape")
        until(lambda: not QApplication.activeWindow())

    def choose(self, *labels):
        """Go down the tray's menu to the last label, which stays highlighted, and return its action."""
        menu = self.shell._tray._menu
        menu.popup(self.qt.primaryScreen().availableGeometry().topLeft())
        for text in labels:
            action = next(action for action in menu.actions() if action.text().startswith(text))
            menu.setActiveAction(action)
            run_for(0.2)
            menu = QMenu.menuInAction(action) or menu
        return action

    def close_menus(self):
        while menu := QApplication.activePopupWidget():
            menu.close()

    def run_command(self, *labels):
        action = self.choose(*labels)
        self.close_menus()
        action.trigger()

    def search(self, name, query):
        self.popup._query.setText(query)
        until(lambda: not self.popup._searching.is_waiting)
        until(lambda: self.popup._preview.shown or not self.popup._list.keys)
        run_for(0.7)
        self.shoot(f"popup-{name}", self.popup)

    def toast(self, name, cause):
        before = self.toasts._toast
        cause()
        until(lambda: self.toasts._toast is not before)
        self.shoot(f"toast-{name}", lambda: self.toasts._toast)  # It may be replaced meanwhile.
        self.toasts._toast.hide()

    def open_popup(self):
        self.popup.open()
        until(self.popup.isActiveWindow)

    def first_run(self):
        self.shoot("welcome", self.active())
        self.close()
        self.open_popup()
        self.search("empty", "")
        self.close()
        now = datetime.now().astimezone()
        for age, note in enumerate(self.sample["notes"]):
            remark = self.sample["remark"] if age == 0 else ""
            capture(
                self.kb.app, **note, at=(now - timedelta(hours=5 * age**2 + 1)).isoformat(), remark=remark
            )

    def searching(self):
        self.open_popup()
        self.search("results", self.sample["query"])
        self.popup.grab().save(str(self.folder / "popup.png"))  # This one has transparent corners.
        for name, key in (("actions", "ctrl+k"), ("filters", "ctrl+f"), ("tagging", "ctrl+t")):
            press(key)
            self.shoot(f"popup-{name}", self.popup)
            press("Escape")
        for name, query in {"recent": "", "values": "tag:", "nothing": "xylophone", "ask": "?"}.items():
            self.search(name, query)
        self.popup._query.setText(f"? {self.sample['question']}")
        press("Return")
        until(lambda: self.popup._answer.answer)
        self.shoot("popup-answer", self.popup)
        self.close()

    def forgiving(self):
        capture(self.kb.app, **self.sample["short_page"], status="review")
        queries = self.sample["forgiven"]
        self.open_popup()
        for name, query in queries.items():
            self.search(name, query)
        self.close()
        window = self.open_library()
        for name, query in queries.items():
            window._pane.field.setText(query)
            run_for(0.7)
            self.shoot(f"library-search-{name}", window)
        window.close()
        until(lambda: not QApplication.activeWindow())

    def conversing(self):
        def ask(name, question, is_shown):
            self.popup._query.setText(f"? {question}")
            press("Return")
            until(is_shown)
            self.shoot(f"popup-{name}", self.popup)

        pane, said = self.popup._answer, self.sample["conversation"]
        with FakeModel() as model:
            self.kb.set(llm__base_url=model.base_url, llm__model="sample")
            model.replies = [said["reply"], said["second_reply"], model.hang_after(said["reply"][:70])]
            self.open_popup()
            ask("written", self.sample["question"], lambda: pane.awaits_follow_up)
            press("Tab")
            self.shoot("popup-written-source", self.popup)
            press("Tab")
            ask("follow-up", said["follow_up"], lambda: pane.awaits_follow_up and len(model.asked) == 2)
            press("ctrl+n")
            ask("writing", self.sample["question"], lambda: pane.answer and pane.answer.is_generated)
            ask("listed", said["listing"], lambda: self.popup._list.isVisible())
            self.close()
            self.kb.set(llm__base_url="", llm__model="")

    def capturing(self):
        def copy(url):
            return lambda: screen.copy(url)

        page = article(self.sample["notes"][1]["title"])
        self.toast("saved", copy(self.site.serve("/article", page)))
        self.toast("duplicate", copy(self.site.serve("/repost", page.replace("第3节", "第三节"))))
        self.toast("short", copy(self.site.serve("/short", "<title>Soon</title><p>Coming soon.</p>")))
        self.toast("secret", copy(f"{self.site.base}/reset-password?token=a1b2c3d4"))
        with Site("127.0.0.2") as intranet:
            self.toast("private", copy(intranet.serve("/wiki", page)))
        self.toast("ignored", copy("https://zoom.us/j/1"))
        self.toast("wall", copy(self.site.redirect("/story", self.site.serve("/subscribe", page))))
        self.toast("redirect", copy(self.site.redirect("/click", "/reset-password?token=a1b2c3d4")))
        self.toast("many", copy("\n".join(f"{self.site.base}/many/{n}" for n in range(40))))
        self.toast("undone", self.toasts.last_commands()[0].children[-1].run)
        self.toast("failed", copy(f"{self.site.base}/gone"))
        self.toast("error", lambda: self.shell._ui.complain(KbtrayError(f"{self.kb.vault}/{'x' * 90}.md")))
        self.open_popup()
        self.search("failed", "status:failed ")
        self.close()

    def fetching_again(self):
        (note,) = [note for note in self.kb.notes() if note.source.endswith("/article")]
        self.site.serve("/article", essay("This domain is for sale", paragraphs=1))
        self.open_popup()
        self.search("private", f"site:127.0.0.1 {note.title}")
        self.popup._rows.go_to(note.path)
        until(lambda: self.popup._list.current.path == note.path)
        for name, key, next_keys in (("different", "F5", "Shift+F5"), ("replaced", "shift+F5", "Ctrl+Z")):
            press(key)
            until(lambda keys=next_keys: keys in [each.keys for each in self.popup._commands() if each])
            self.shoot(f"popup-{name}", self.popup)
        press("ctrl+k")
        self.shoot("popup-versions", self.popup)
        press("Escape", "ctrl+z")
        self.close()

    def offering(self):
        title, comment = (
            self.sample["notes"][0]["title"],
            '<li class="comment"><b>{0}</b><p>第{0}条评论，写得真好，我读了两遍。</p>',
        )
        comments = f"<ol>{''.join(map(comment.format, range(90)))}</ol>"
        page = essay(f"{title} 2", paragraphs=3) + comments
        self.toast("little", lambda: screen.copy(self.site.serve("/little", page)))
        window = self.open_library()
        window._pane.field.setText("site:127.0.0.1 ")
        until(lambda: window._reader.shown and window._reader.shown.note.get("kept_little"))
        self.shoot("library-kept-little", window)
        view = window._reader.view
        link = view.caret_rect(view.document.text.index(tr("Keep the whole page")) + 2).center().toPoint()
        place = view.viewport().mapToGlobal(link) * window.devicePixelRatio()
        screen.xdotool("mousemove", str(place.x()), str(place.y()), "click", "1")
        until(lambda: not window._reader.shown.note.get("kept_little"))
        self.shoot("library-whole-page", window)
        window.close()
        until(lambda: not QApplication.activeWindow())

    def menus(self):
        until(lambda: self.shell._tray._problems())
        for name, labels in {
            "pause": [tr("Pause the clipboard")],
            "recent": [tr("Recent captures"), tr("The last capture")],
            "problems": [tr("Problems ({count})", count=len(self.shell._tray._problems())), ""],
            "digests": [tr("Write a digest")],
        }.items():
            self.choose(*labels)
            self.shoot(f"menu-{name}")
            self.close_menus()

    def dialogs(self):
        digests = self.choose(tr("Write a digest"))
        topic = next(each.text() for each in QMenu.menuInAction(digests).actions() if "…" in each.text())
        self.close_menus()
        for name, labels in {
            "topic": [tr("Write a digest"), topic],
            "site": [tr("Sign in to a site…")],
        }.items():
            self.run_command(*labels)
            self.shoot(f"dialog-{name}", self.active())
            self.close()

        def shoot_files():
            until(lambda: isinstance(QApplication.activeWindow(), QFileDialog))
            self.shoot("dialog-import", self.active())
            press("Escape")

        action = self.choose(tr("Import bookmarks or highlights…"))
        self.close_menus()
        QTimer.singleShot(0, shoot_files)
        action.trigger()
        until(lambda: not QApplication.activeWindow())

    def open_library(self):
        self.run_command(tr("Library…"))
        window = self.active()
        until(lambda: window._reader.shown)
        return window

    def reading(self):
        window = self.open_library()
        run_for(3)
        window.grab().save(str(self.folder / "library.png"))
        for name, keys in {"outline": ["o"], "find": ["ctrl+f"], "alone": ["f"]}.items():
            press(*keys)
            self.shoot(f"library-{name}", window)
            press("Escape" if name == "find" else keys[0])
        for name, key in {
            "actions": "ctrl+k",
            "lists": "g",
            "order": "shift+o",
            "tagging": "l",
            "title": "F2",
        }.items():
            press(key)
            self.shoot(f"library-{name}", window)
            press("Escape")
        press("shift+Down", "shift+Down")
        self.shoot("library-many", window)
        for name, query in {
            "search": self.sample["query"],
            "values": "type:",
            "nothing": "xylophone",
        }.items():
            window._pane.field.setText(query)
            self.shoot(f"library-{name}", window)
        window.close()
        until(lambda: not QApplication.activeWindow())

    def library(self):
        window = self.open_library()
        for name in ("unread", "highlights", "never-opened", "short", "duplicates", "problems"):
            window.show_list(name)
            run_for(0.6)
            self.shoot(f"library-{name}", window)
        self.close()

    def settings(self):
        self.run_command(tr("Settings…"))
        window = self.active()
        for name in _PAGES:
            window.open_page(name)
            self.shoot(f"settings-{name}", window)
            bar = next(a for a in window.findChildren(QScrollArea) if a.isVisible()).verticalScrollBar()
            while bar.value() < bar.maximum():
                bar.setValue(bar.value() + bar.pageStep())
                self.shoot(f"settings-{name}-{bar.value():04}", window)
        window.open_page("general")
        press("Tab", "Tab", "x")
        self.shoot("settings-error", window)
        press("Escape")
        self.close()

    def books(self):
        title, *lines = self.sample["book"]
        with FakeWeRead() as weread:
            self.kb.set(weread__base_url=weread.url)
            for number, line in enumerate(lines[:3]):
                weread.underline(title, line, chapter=1 + number // 2, start=400 * number + 120)
            weread.think(title, self.sample["remark"], lines[0], start=120)
            weread.think(title, lines[3], chapter=2)
            self.run_command(tr("WeRead"))
            self.shoot("weread-new", window := self.active())
            next(each for each in window.findChildren(SecretField) if each.isVisible()).setFocus()
            screen.type_text(f"{weread.key}\n")
            until(lambda: any(note.title == title for note in self.kb.notes()))
            run_for(2)
            self.shoot("weread-synced", window)
            weread.key = "renewed"
            self.click(window, tr("Sync now"))
            until(self.shell._tray._problems)
            run_for(1.5)
            self.shoot("weread-expired", window)
            self.close()
            self.choose(tr("Problems ({count})", count=len(self.shell._tray._problems())), "")
            self.shoot("weread-menu")
            self.close_menus()
            self.kb.set(sources__weread=False)
        (export := self.kb.home / "My Clippings.txt").write_bytes(clipping(lines[0], "12-14").encode())
        self.toast("books", lambda: (self.shell._manual.import_links(export), run_for(2)))
        window = self.open_library()
        window._pane.field.setText("type:book ")
        run_for(2)
        self.shoot("library-book", window)
        window.close()
        until(lambda: not QApplication.activeWindow())

    def feishu(self):
        with FakeFeishu() as fake:
            self.kb.set(feishu__base_url=fake.base_url)
            self.shell._show_welcome([])
            self.click(window := self.active(), tr("Save from my phone, through Feishu…"))
            self.scan(fake, "welcome", window)
            until(lambda: fake.events.connections)
            self.shoot("feishu-welcome-waiting", window)
            fake.direct().text(self.sample["remark"])
            run_for(1.5)
            self.shoot("feishu-welcome-arrived", window)
            self.close()
            self.shell._open_settings("feishu")
            fake.group(self.sample["notes"][0]["title"])
            for text in ("Have the bot say what it saved", "List the groups"):
                self.click(window := self.active(), tr(text))
            self.shoot("feishu-lacking", window)
            self.click(window, tr("Set up by hand, if your company does not allow the scan"))
            bar = next(a for a in window.findChildren(QScrollArea) if a.isVisible()).verticalScrollBar()
            bar.setValue(bar.maximum())
            self.shoot("feishu-by-hand", window)
            self.feishu_documents(fake, window)
            self.kb.set(sources__feishu=False, sources__mirror=False)

    def feishu_documents(self, fake, window):
        cloud, titles = Cloud(fake), [note["title"] for note in self.sample["notes"]]
        top = cloud.document(titles[0], parent=cloud.library)
        for title, parent in zip(titles[1:], [top, top, cloud.library, cloud.drive], strict=False):
            cloud.document(title, parent=parent)
        cloud.space(self.sample["query"])
        fake.accounts.app_scopes.update(of_user())
        window.open_page("mirror")
        self.click(window, tr("Read my documents, with a scan"))
        self.scan(fake, "documents", window)
        tree = until(lambda: window.findChild(PlaceTree))
        row = until(lambda: tree.topLevelItem(0))
        for _ in range(3):
            row.setExpanded(True)
            top_row, row = row, until(partial(row.child, 0))
        top_row.setCheckState(0, Qt.CheckState.Checked)
        self.click(tree.window(), tr("Show the cost"))
        self.shoot("feishu-picker", tree.window())
        self.click(tree.window(), tr("Start"))
        run_for(2)
        self.shoot("feishu-documents", window)
        fake.accounts.revoke()
        self.click(window, tr("Sync now"))
        run_for(2)
        self.shoot("feishu-ended", window)
        self.click(window, tr("Cancel"))
        self.close()
        self.choose(tr("Problems ({count})", count="").partition(")")[0][:2], tr("Scan again…"))
        self.shoot("feishu-menu")
        self.close_menus()

    def scan(self, fake, name, window):
        link = until(lambda: read_window(str(int(window.winId()))))
        self.shoot(f"feishu-{name}-code", window)
        fake.accounts.scan(link)
        run_for(2)

    def click(self, window, text):
        buttons = window.findChildren(QAbstractButton)
        next(each for each in buttons if each.isVisible() and each.text().endswith(text)).click()
        run_for(0.7)


def take(folder, look, parts):
    language, theme, _ = look.split("-")
    (folder / look).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home, Site() as site:
        tour = Tour(folder / look, language, theme, Path(home), site)
        try:
            for part in parts:
                getattr(tour, part)()
        finally:
            tour.shell.stop()
            print(*(log.read_text() for log in tour.kb.folders.data.glob("kbtray.log")), end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("looks", nargs="*", metavar="LOOK", default=LOOKS, help=", ".join(LOOKS))
    parser.add_argument("--only", action="append", choices=PARTS[1:], help="take only this part of the tour")
    options = parser.parse_args()
    parts = [PARTS[0], *(options.only or PARTS[1:])]  # The first part fills the vault.
    for look in options.looks:
        size, scale = SCREENS[look.rpartition("-")[2]]
        code = f"from scripts.screenshots import *; take(Path({str(options.folder)!r}), {look!r}, {parts!r})"
        environment = os.environ | {"DESKTOP_SCREEN": f"{size}x24", "QT_SCALE_FACTOR": str(scale)}
        started = time.monotonic()
        subprocess.run([HERE / "desktop-session", sys.executable, "-c", code], env=environment, check=True)
        print(f"{look}: {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()

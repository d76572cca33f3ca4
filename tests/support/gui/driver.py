"""A test drives kbtray's windows through these classes. Keys and clicks are real.

A key is sent once. A click is sent again only when the probe shows that it did not arrive.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial

from tests.support import screen
from tests.support.instance import eventually, wait_for
from tests.support.isolation import CHECKOUT
from tests.support.screen import LIBRARY, POPUP, TOAST


class Gui:
    """A Gui runs `probe.py`. Each method of its `Probe` can be called here."""

    def __init__(self, kb, what, env=None, arguments=()):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.gui.probe", *arguments, what],
            cwd=CHECKOUT,
            env=kb.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            text=True,
        )

    def __getattr__(self, request):
        return partial(self._ask, request)

    def _ask(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert "value" in answer, answer["crashed"]
        return answer["value"]

    def settle(self):
        """Wait for the input that was sent, and for the background work that is queued by then."""
        self._ask("settle")

    def await_window(self, title):
        """Wait until this window has the keyboard."""
        eventually(self.active_window, title)
        eventually(screen.focused_title, title)

    def await_text(self, title, text):
        wait_for(lambda: any(text in (label or "") for label in self.labels(title)))

    def use(self, title, name, *keys, text=""):
        """Type into a control, or press keys on it."""
        wait_for(lambda: self.focus(title, name))
        if text:
            screen.press("ctrl+a")
            screen.type_text(text)
        if keys:
            screen.press(*keys)
        self.settle()

    def click(self, title, name):
        """Click a button. If its window has left meanwhile, and so never got the click, wait for the next."""
        for _ in range(3):
            window, x, y = wait_for(lambda: self.aim_at(title, name))
            screen.xdotool("mousemove", "--window", window, x, y, "click", 1)
            if self.was_clicked():
                return
            assert (self.aim_at(title, name) or [None])[0] != window, f"{name!r} took no notice of a click"
        raise AssertionError(f"{name!r} never stayed long enough to be clicked")

    def choose(self, *path, open_menu):
        """Choose an entry by its name and those of the submenus on the way. Wait until the menu has it."""
        wait_for(lambda: self._highlight(path, open_menu))
        screen.press("Return")

    def _highlight(self, path, open_menu):
        open_menu()
        for depth, name in enumerate(path):
            if depth:
                screen.press("Right")
                eventually(lambda depth=depth: self.menu()["title"], path[depth - 1])
            menu = wait_for(self.menu)
            names = [entry.partition("\t")[0] for entry in menu["entries"]]
            if name not in names:  # A menu does not change while it is open.
                self.close_menu()
                return False
            start = menu["entries"].index(menu["active"]) if menu["active"] else -1
            if steps := (names.index(name) - start) % len(names) or (len(names) if start < 0 else 0):
                screen.press(*["Down"] * steps)
            eventually(lambda: self.menu()["active"], menu["entries"][names.index(name)], seconds=5)
        return True

    def close_menu(self):
        while self.menu():
            screen.press("Escape")

    def kill(self):
        if self._stderr.closed:
            return
        with self._stderr:
            with self.process:
                self.process.kill()
            self._stderr.seek(0)
            errors = self._stderr.read().decode(errors="replace")
        assert "Traceback" not in errors, errors


class Tray(Gui):
    def __init__(self, kb, *, first_run=False, env=None, arguments=()):
        if not first_run:
            screen.skip_welcome(kb)
        wait_for(lambda: not screen.tray_icon())
        super().__init__(kb, "tray", env, arguments)

    def await_icon(self):
        wait_for(lambda: screen.tray_icon() or self.process.poll() is not None)
        assert self.process.poll() is None, "the tray has ended"

    def copy(self, text):
        """Wait until the tray has read it, since the next copy would replace it."""
        screen.copy(text)
        wait_for(lambda: text in self.copied())

    def choose_in_menu(self, *path):
        self.choose(*path, open_menu=self._open_menu)

    def has_problems(self):
        self._open_menu()
        entries = wait_for(self.menu)["entries"]
        self.close_menu()
        return any(entry.startswith("Problems") for entry in entries)

    def choose_in_popup(self, *path):
        self.choose(*path, open_menu=self._open_actions)

    def click_in_notice(self, name):
        self.click(TOAST, name)

    def open_popup(self):
        screen.open_popup()
        self.await_window(POPUP)

    def open_library(self, *keys):
        """Open it from the popup, wait for its first list, and press these keys."""
        self.open_popup()
        screen.press("ctrl+o")
        self.await_window(LIBRARY)
        wait_for(lambda: self.sidebar(LIBRARY)["All notes"] == self.rows(LIBRARY)["count"])
        if keys:
            screen.press(*keys)

    def click_row(self, title, name, row, holding=None):
        """Click a row of a list, perhaps while a key is held down."""
        window, x, y = self.aim_at_row(title, name, row)
        click = ["keydown", holding, "click", 1, "keyup", holding] if holding else ["click", 1]
        screen.xdotool("mousemove", "--window", window, x, y, *click)
        self.settle()

    def search(self, query, *paths):
        """Type it into the popup, and wait until these notes are listed. They may still have to be indexed."""
        if screen.focused_title() != POPUP:
            self.open_popup()
        screen.press("ctrl+a", "BackSpace")
        if query:
            screen.type_text(query)
        self.await_results(query, *paths)

    def await_results(self, query, *paths):
        eventually(lambda: self.field(POPUP, "query")["text"], query)
        eventually(self.results, list(paths))

    def results(self):
        self.settle()
        return self.listed(POPUP)

    def offered_keys(self):
        """Return the keys that the popup's menu of actions shows."""
        self._open_actions()
        entries = self.menu()["entries"]
        self.close_menu()
        return [entry.partition("\t")[2] for entry in entries]

    def press_when_offered(self, keys):
        wait_for(lambda: keys in self.offered_keys(), interval=0.1)
        screen.press(keys.lower().replace("enter", "Return").replace("f5", "F5"))

    def _open_menu(self):
        """Click the icon, and again only if it got no click: the panel may have moved it, or a notice covered it."""
        for _ in range(5):
            before = self.presses_on_icon()
            screen.click_icon()
            if self.presses_on_icon() > before:
                wait_for(self.menu)
                return
        raise AssertionError("no click reached the icon")

    def _open_actions(self):
        screen.press("ctrl+k")
        wait_for(self.menu)

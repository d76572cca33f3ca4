"""Starts `watched.py`, and asks it."""

import subprocess
import sys
from pathlib import Path

from tests.e2e.desktop.driver import Probe, eventually
from tests.support import screen
from tests.support.instance import wait_for


class WatchedTray(Probe):
    def __init__(self, kb, *, first_run=False):
        kb.app.ledger.remember("welcomed", not first_run)
        wait_for(lambda: not screen.tray_icon())
        command = [sys.executable, "-m", "tests.e2e.tray.watched"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(
            command, cwd=Path(__file__).parents[3], env=kb.env, text=True, **pipes
        )
        wait_for(screen.tray_icon)

    def expect(self, expression, value=True):
        eventually(lambda: self(expression), value, seconds=40)

    def search(self, query, *paths):
        """Types it into the popup, and waits until these notes are listed. They may still have to be indexed."""
        if screen.focused_title() != screen.POPUP:
            screen.open_popup()
        screen.press("ctrl+a", "BackSpace")
        screen.type_text(query)
        self.expect("[popup._query.text(), listed()]", [query, list(paths)])

    def press_when_offered(self, keys):
        self.expect(f"{keys!r} in popup_keys()")
        screen.press(keys.lower().replace("return", "Return").replace("f5", "F5"))

    def copy(self, text):
        """Waits until the tray has read it, since the next copy would replace it."""
        screen.copy(text)
        self.expect(f"{text!r} in copied")

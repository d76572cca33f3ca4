"""Drives `desktop_probe.py` and the desktop around it. The same tests run on X11, on Wayland and under Wine."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from kbtray.core.errors import KbtrayError
from tests.support import instance

WINDOWS = sys.platform == "win32"
WAYLAND = bool(os.environ.get("WAYLAND_DISPLAY"))
X11 = sys.platform == "linux" and not WAYLAND
GNOME = WAYLAND and "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", "")

only_x11 = pytest.mark.skipif(not X11, reason="needs X11")
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
only_windows = pytest.mark.skipif(not WINDOWS, reason="run by scripts/check-wine")
only_wayland = pytest.mark.skipif(not WAYLAND, reason="run by scripts/check-wayland")


def native(name):
    return f'application/x-qt-windows-mime;value="{name}"'


MARKERS = (
    [
        {native("ExcludeClipboardContentFromMonitorProcessing"): b"\1"},
        {native("Clipboard Viewer Ignore"): b"\1"},
        {native("CanIncludeInClipboardHistory"): bytes(4)},
        {native("CanUploadToCloudClipboard"): bytes(4)},
    ]
    if WINDOWS
    else [{"x-kde-passwordManagerHint": b"secret"}]
)


class Probe:
    def __init__(self, **environment):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.support.desktop_probe"],
            cwd=Path(__file__).parents[2],
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, expression):
        print(json.dumps(expression), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if "refused" in answer:
            raise KbtrayError(answer["refused"])
        assert "value" in answer, answer["crashed"]
        return answer["value"]

    def expect(self, expression, value):
        eventually(lambda: self(expression), value)

    def open_editor(self):
        self("focus.take(editor)")
        self.expect("editor.isActiveWindow()", True)

    def offer(self, **content):
        if WAYLAND:
            # Only a window that has just had a key press may copy.
            self.open_editor()
            typed = self("editor.text()")
            type_text("a")
            self.expect("editor.text()", typed + "a")
        self(f"offer(**{content!r})")
        self("app.sync()")

    def await_reader(self):
        """Wait until another program has asked which formats are on offer."""
        if X11:
            eventually(lambda: self("bool(listings)"), True, seconds=40)
        else:
            time.sleep(0.3)  # The system answers for the owner, who hears nothing of it.

    def kill(self):
        with self.process:
            self.process.kill()


eventually = partial(instance.eventually, seconds=4)  # "Holds nothing up" means within this time.


def xclip(content, *options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["xclip", "-selection", "clipboard", *options], input=content, check=True, **quiet)


def xdotool(*arguments):
    subprocess.run(["xdotool", *arguments], check=True)


def type_text(text):
    if GNOME:
        # Mutter runs as a window on an X desktop, and takes its keys from there.
        outer = {name: os.environ[f"OUTER_{name}"] for name in ("DISPLAY", "XAUTHORITY")}
        subprocess.run(["xdotool", "type", text], env=os.environ | outer, check=True)
    elif WAYLAND:
        subprocess.run(["wtype", text], check=True)
    else:
        xdotool("type", text)

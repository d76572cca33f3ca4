"""The X desktop, used with real key and mouse events."""

import re
import subprocess
import time

from tests.support.instance import wait_for

POPUP = "kbtray search"
TOAST = "kbtray notice"


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True).stdout.strip()


def copy(text):
    """As another program would."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["xclip", "-selection", "clipboard"], input=text.encode(), check=True, **quiet)


def paste():
    return subprocess.run(["xclip", "-selection", "clipboard", "-o"], capture_output=True, text=True).stdout


def press(*keys):
    xdotool("key", "--delay", 30, *keys)


def type_text(text):
    # xdotool remaps a spare key for each Chinese character, and the app must hear of it in time.
    xdotool("type", "--delay", 12 if text.isascii() else 250, "--", text.removesuffix("\n"))
    if text.endswith("\n"):
        press("Return")


def window(title):
    return xdotool("search", "--onlyvisible", "--name", f"^{title}$").partition("\n")[0]


def focused_title():
    return xdotool("getwindowfocus", "getwindowname")


def size_of(window_id):
    return tuple(map(int, re.search(r"(\d+)x(\d+)", xdotool("getwindowgeometry", window_id)).groups()))


def tray_icon():
    tree = subprocess.run(["xwininfo", "-name", "panel", "-tree"], capture_output=True, text=True).stdout
    return next((line.split()[0] for line in tree.splitlines() if '"kbtray"' in line), None)


def colours_of(window_id):
    listing = subprocess.run(
        ["import", "-window", window_id, "-depth", "8", "txt:-"], capture_output=True, text=True
    )
    return set(re.findall(r"#([0-9A-F]{6})", listing.stdout))


def open_menu():
    def click():
        # The panel may still be placing an icon that has only just appeared.
        xdotool("mousemove", "--window", tray_icon(), 11, 11, "click", 3)
        deadline = time.monotonic() + 4
        wait_for(lambda: _menu_is_open() or time.monotonic() > deadline)
        return _menu_is_open()

    wait_for(click)


def _menu_is_open():
    shown = xdotool("search", "--onlyvisible", "--class", "kbtray").split()
    types = (
        subprocess.run(["xprop", "-id", each, "_NET_WM_WINDOW_TYPE"], capture_output=True) for each in shown
    )
    return any(b"POPUP_MENU" in found.stdout for found in types)


def open_popup():
    press("ctrl+alt+k")
    wait_for(lambda: focused_title() == POPUP)


def click_last_button_of_toast():
    toast = wait_for(lambda: window(TOAST))
    width, height = size_of(toast)
    xdotool("mousemove", "--window", toast, width - 30, height - 22, "click", 1)


def start_tray(kb, *, first_run=False):
    if not first_run:
        kb.app.ledger.remember("welcomed", True)
    wait_for(lambda: not tray_icon())
    process = kb.start()
    wait_for(tray_icon)
    return process

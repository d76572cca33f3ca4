"""The X desktop, used with real key and mouse events."""

import itertools
import re
import subprocess

from tests.support.instance import wait_for

POPUP = "kbtray search"
LIBRARY = "kbtray library"
TOAST = "kbtray notice"
# Two quick clicks on one spot of the icon would be a double click, which opens no menu.
_INSETS = itertools.cycle([4, 17])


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


def tray_icon():
    tree = subprocess.run(["xwininfo", "-name", "panel", "-tree"], capture_output=True, text=True).stdout
    return next((line.split()[0] for line in tree.splitlines() if '"kbtray"' in line), None)


def colours_of(window_id):
    listing = subprocess.run(
        ["import", "-window", window_id, "-depth", "8", "txt:-"], capture_output=True, text=True
    )
    return set(re.findall(r"#([0-9A-F]{6})", listing.stdout))


def click_icon():
    """Click the tray's icon with the right button, and return where the icon was."""
    place = wait_for(_place_of_icon)
    xdotool("mousemove", place[0] + next(_INSETS), place[1] + 6, "click", 3)
    return place


def open_menu():
    """The click is sent again only if the panel has moved the icon from under it."""

    def click():
        place = click_icon()
        wait_for(lambda: _menu_is_open() or _place_of_icon() != place)
        return _menu_is_open()

    wait_for(click)


def _place_of_icon():
    """Return the icon's top left corner, or None while it is not shown."""
    if not (icon := tray_icon()):
        return None
    facts = subprocess.run(["xwininfo", "-id", icon], capture_output=True, text=True).stdout
    corner = re.findall(r"Absolute upper-left [XY]: +(-?\d+)", facts)
    return [int(number) for number in corner] if "IsViewable" in facts else None


def _menu_is_open():
    shown = xdotool("search", "--onlyvisible", "--class", "kbtray").split()
    types = (
        subprocess.run(["xprop", "-id", each, "_NET_WM_WINDOW_TYPE"], capture_output=True) for each in shown
    )
    return any(b"POPUP_MENU" in found.stdout for found in types)


def open_popup():
    press("ctrl+alt+k")
    wait_for(lambda: focused_title() == POPUP)


def skip_welcome(kb):
    kb.skip_welcome()


def start_tray(kb, *, first_run=False):
    if not first_run:
        skip_welcome(kb)
    wait_for(lambda: not tray_icon())
    process = kb.start()
    wait_for(tray_icon)
    return process

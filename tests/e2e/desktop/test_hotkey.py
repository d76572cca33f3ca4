import time

import pytest

from kbtray.core.errors import KbtrayError
from tests.support.desktop_driver import WAYLAND, WINDOWS, only_linux, only_x11, xdotool

can_register = pytest.mark.skipif(WAYLAND, reason="the user binds a command")

# The name in the settings, xdotool's name, and Windows' virtual keys.
PRESSES = {
    "Ctrl+Alt+K": ("ctrl+alt+k", (0x11, 0x12, 0x4B)),
    "Ctrl+Shift+7": ("ctrl+shift+7", (0x11, 0x10, 0x37)),
    "Meta+Shift+Space": ("super+shift+space", (0x5B, 0x10, 0x20)),
    "Ctrl+/": ("ctrl+slash", (0x11, 0xBF)),
    "F9": ("F9", (0x78,)),
}


def press(app, keys):
    if WINDOWS:
        app(f"press_on_windows(*{PRESSES[keys][1]})")
    else:
        xdotool("key", PRESSES[keys][0])


@can_register
def test_several_hotkeys_each_call_their_own_action(app):
    for keys in PRESSES:
        app(f"register({keys!r})")
    for count, keys in enumerate(PRESSES, 1):
        press(app, keys)
        app.expect("presses", list(PRESSES)[:count])


@can_register
def test_a_taken_hotkey_is_refused_until_it_is_released(app, other):
    other("register('Ctrl+Alt+K')")
    for probe in (app, other):
        with pytest.raises(KbtrayError, match=r"Ctrl\+Alt\+K is already in use"):
            probe("register('Ctrl+Alt+K')")
    other("hotkeys['Ctrl+Alt+K'].release(), hotkeys['Ctrl+Alt+K'].release()")
    app("register('Ctrl+Alt+K')")
    press(app, "Ctrl+Alt+K")
    app.expect("presses", ["Ctrl+Alt+K"])
    assert other("presses") == []


@can_register
def test_an_action_may_release_its_own_hotkey(app):
    app("register('F9', lambda: (hotkeys.pop('F9').release(), register('F9')))")
    press(app, "F9")
    time.sleep(0.3)
    press(app, "F9")
    app.expect("presses", ["F9"])


@only_x11
def test_a_held_key_fires_once(app):
    app("register('Ctrl+Alt+K')")
    xdotool("keydown", "ctrl+alt+k", "sleep", "1.2", "keyup", "ctrl+alt+k")
    assert app("len(presses)") == 1
    press(app, "Ctrl+Alt+K")
    app.expect("len(presses)", 2)


@only_x11
@pytest.mark.parametrize("lock", ["Caps_Lock", "Num_Lock"])
def test_lock_keys_do_not_matter(app, lock):
    app("register('Ctrl+Alt+K')")
    xdotool("key", lock, "ctrl+alt+k", lock)
    app.expect("presses", ["Ctrl+Alt+K"])


@only_linux
def test_wayland_users_are_told_what_to_bind(start_probe):
    with pytest.raises(KbtrayError, match=r"bind Ctrl\+Alt\+K to the command: .*kbtray"):
        start_probe(XDG_SESSION_TYPE="wayland")("register('Ctrl+Alt+K')")

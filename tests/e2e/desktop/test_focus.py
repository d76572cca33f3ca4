import time

import pytest

from tests.support.desktop_driver import WAYLAND, only_wayland, only_x11, type_text, xdotool


def test_the_popup_takes_the_focus_and_gives_it_back(app, other):
    other.open_editor()
    for _ in range(3):
        app("show_popup()")
        app.expect("popup.isActiveWindow()", True)
        other.expect("editor.isActiveWindow()", False)
        app("hide_popup()")
        other.expect("editor.isActiveWindow()", True)


@only_x11
def test_typing_goes_to_the_popup_and_then_back(app, other):
    app("register('Ctrl+Alt+K', show_popup)")
    other.open_editor()
    xdotool("key", "ctrl+alt+k")
    app.expect("popup.isActiveWindow()", True)
    type_text("query")
    app.expect("popup.text()", "query")
    app("hide_popup()")
    other.expect("editor.isActiveWindow()", True)
    type_text("more")
    other.expect("editor.text()", "more")


@pytest.mark.skipif(WAYLAND, reason="the compositor decides")
def test_focus_returns_past_a_window_that_the_system_would_prefer(app, other, start_probe):
    third = start_probe()
    other.open_editor()
    app("show_popup()")
    app.expect("popup.isActiveWindow()", True)
    third.open_editor()
    app.expect("popup.isActiveWindow()", False)
    app("popup.activateWindow()")
    app.expect("popup.isActiveWindow()", True)
    app("hide_popup()")
    other.expect("editor.isActiveWindow()", True)


def test_focus_stays_where_the_user_has_moved_it(app, other, start_probe):
    third = start_probe()
    other.open_editor()
    app("show_popup()")
    app.expect("popup.isActiveWindow()", True)
    third.open_editor()
    app.expect("popup.isActiveWindow()", False)
    app("hide_popup()")
    time.sleep(0.3)
    assert third("editor.isActiveWindow()")


@only_wayland
def test_the_activation_token_reaches_the_compositor(start_probe, capfd):
    app = start_probe(WAYLAND_DEBUG="client")
    app("show_popup('from-second-launch')")
    app.expect("popup.isActiveWindow()", True)
    assert '.activate("from-second-launch"' in capfd.readouterr().err
    assert "XDG_ACTIVATION_TOKEN" not in app("session.child_environment()")

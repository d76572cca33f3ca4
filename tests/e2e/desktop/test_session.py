import os
import shutil
import subprocess
import sys

import pytest

from tests.e2e.desktop.driver import eventually, only_linux, only_x11, type_text, xdotool

PROFILE = """[Groups/0]
Name=Default
Default Layout=us
DefaultIM=pinyin
[Groups/0/Items/0]
Name=keyboard-us
[Groups/0/Items/1]
Name=pinyin
[GroupOrder]
0=Default
"""


def test_a_second_launch_and_the_command_line_load_no_qt():
    modules = ", ".join(f"kbtray.ui.desktop.{name}" for name in ("autostart", "focus", "opening", "session"))
    code = f"import sys, kbtray.core.key_combinations, {modules}; kbtray.ui.desktop.focus.allow_foreground()"
    assert (
        subprocess.run([sys.executable, "-c", code + "; sys.exit('PySide6' in sys.modules)"]).returncode == 0
    )


@only_linux
def test_other_programs_get_the_users_own_input_method_settings(start_probe):
    app = start_probe(QT_IM_MODULE="fcitx")
    assert app("os.environ['QT_IM_MODULE']") == "ibus"
    environment = app("session.child_environment()")
    assert environment["QT_IM_MODULE"] == "fcitx"
    assert "IBUS_USE_PORTAL" not in environment


@pytest.fixture
def fcitx(tmp_path):
    if not shutil.which("fcitx5"):
        pytest.skip("needs fcitx5")
    (tmp_path / "fcitx5").mkdir()
    (tmp_path / "fcitx5/profile").write_text(PROFILE)
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    ask = [
        "dbus-send",
        "--print-reply",
        "--dest=org.freedesktop.portal.IBus",
        "/",
        "org.freedesktop.DBus.Peer.Ping",
    ]
    with subprocess.Popen(["fcitx5", "--disable=cloudpinyin"], env=environment) as process:
        try:
            eventually(lambda: subprocess.run(ask, capture_output=True).returncode, 0, seconds=20)
            yield
        finally:
            process.terminate()


@only_x11
def test_pinyin_reaches_the_popup_with_fcitx(fcitx, start_probe):
    app = start_probe(QT_IM_MODULE="fcitx", XMODIFIERS="@im=fcitx")
    app("show_popup()")
    app.expect("popup.isActiveWindow()", True)
    xdotool("sleep", "0.3", "key", "ctrl+space")
    type_text("zhishi ")
    eventually(lambda: app("popup.text()") in ("知识", "只是", "指示"), True, seconds=20)

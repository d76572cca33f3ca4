import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import screen
from tests.support.instance import wait_for
from tests.support.site import article

pytestmark = pytest.mark.skipif(sys.platform != "linux" or "DISPLAY" not in os.environ, reason="needs X11")
_BLUE = "3A6FF2"


def start_tray(kb, welcome="Welcome to kbtray"):
    wait_for(lambda: not screen.tray_icon())
    tray = kb.start(stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    wait_for(lambda: screen.focused_title() == welcome)
    screen.press("Escape")
    wait_for(lambda: not screen.window(welcome))
    wait_for(screen.tray_icon)
    return tray


def test_copy_note_hotkey_and_editor(kb, site):
    opened = kb.stand_in_for_editor()
    kb.env["LD_LIBRARY_PATH"] = "/the/users/own"
    tray = start_tray(kb)
    wait_for(lambda: _BLUE in screen.colours_of(screen.tray_icon()))
    screen.copy(site.serve("/1", article("穿山甲的鳞片")))
    note = kb.await_note("穿山甲的鳞片")
    wait_for(lambda: kb.titles_found("鳞片"))
    screen.open_popup()
    screen.type_text("chuanshanjia\n")
    target, environment = opened()
    assert target == note
    assert environment["LD_LIBRARY_PATH"] == "/the/users/own"
    assert [name for name in environment if name.startswith(("_PYI", "QT_PLUGIN", "QML", "QTWEB"))] == []
    tray.terminate()
    assert tray.communicate()[0] == b""


def test_qts_own_texts_are_in_chinese(kb):
    kb.run("config", "set", "language", "zh")
    tray = start_tray(kb, "欢迎使用 kbtray")
    assert any(mapped.path.endswith("qtbase_zh_CN.qm") for mapped in psutil.Process(tray.pid).memory_maps())


def test_the_login_entry_starts_the_tray(kb):
    tray = start_tray(kb)
    screen.open_menu()
    screen.press("Up", "Up", "Return")
    entry = kb.home / ".config/autostart/kbtray.desktop"
    wait_for(lambda: entry.exists() and entry.read_text())
    tray.terminate()
    wait_for(lambda: not screen.tray_icon())
    subprocess.run(["gio", "launch", entry], env=kb.env, cwd=Path("/"), check=True)
    icon = wait_for(screen.tray_icon)
    started = psutil.Process(int(screen.xdotool("getwindowpid", icon)))
    try:
        screen.open_popup()
    finally:
        started.kill()

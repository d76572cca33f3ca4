import ctypes
import os
import subprocess
from pathlib import Path

import pyperclip
import pytest

from tests.support.instance import wait_for
from tests.support.registered_host import CHROME_KEY, RegisteredHost, chrome_manifest, pretend_chrome_has_run
from tests.support.site import article

winreg = pytest.importorskip("winreg")
_CURRENT_VERSION = r"Software\Microsoft\Windows\CurrentVersion"
_CONTROL, _ALT, _KEY_UP = 0x11, 0x12, 0x2


def registry(path):
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            return dict(winreg.EnumValue(key, index)[:2] for index in range(winreg.QueryInfoKey(key)[1]))
    except FileNotFoundError:
        return {}


def is_shown(title):
    return ctypes.windll.user32.IsWindowVisible(ctypes.windll.user32.FindWindowW(None, title))


def press(*codes):
    for flags, order in ((0, codes), (_KEY_UP, codes[::-1])):
        for code in order:
            ctypes.windll.user32.keybd_event(code, 0, flags, 0)


def start_tray(kb):
    kb.processes.append(subprocess.Popen([Path(kb.program).with_name("kbtray-tray.exe")], env=kb.env))
    wait_for(lambda: is_shown("Welcome to kbtray"), seconds=120)
    return kb.processes[-1]


def test_copy_note_and_hotkey(kb, site):
    start_tray(kb)
    wait_for(lambda: kb.json("status")[0]["is_running"])
    pyperclip.copy(site.serve("/1", article("穿山甲的鳞片")))
    kb.await_note("穿山甲的鳞片")
    wait_for(lambda: kb.titles_found("鳞片"))
    press(_CONTROL, _ALT, ord("K"))
    wait_for(lambda: is_shown("kbtray search"))


def test_an_upgrade_ends_the_tray_and_an_uninstall_leaves_only_the_notes(kb, request):
    folder = Path(kb.program).parent
    shortcut = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/kbtray.lnk")
    (note,) = kb.json("add", "留下来的笔记")
    tray = start_tray(kb)
    pretend_chrome_has_run(kb.env)
    (extension,) = kb.json("extension", "install")
    with RegisteredHost(chrome_manifest(kb.env), kb.env) as host:
        host.ask("complete_tag")
        subprocess.run([request.config.getoption("installer"), "/S"], check=True)
    with RegisteredHost(chrome_manifest(kb.env), kb.env) as host:
        assert host.ask("search", query="笔记")["hits"]
    assert tray.poll() is not None
    assert registry("Environment")["Path"].split(";").count(str(folder)) == 1
    assert shortcut.exists() and kb.titles_found("笔记")

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"{_CURRENT_VERSION}\Run") as key:
        winreg.SetValueEx(key, "kbtray", 0, winreg.REG_SZ, str(folder / "kbtray-tray.exe"))
    subprocess.run(registry(rf"{_CURRENT_VERSION}\Uninstall\kbtray")["QuietUninstallString"], check=True)
    wait_for(lambda: not registry(rf"{_CURRENT_VERSION}\Uninstall\kbtray"), seconds=120)
    assert not folder.exists() and not shortcut.exists()
    assert str(folder) not in registry("Environment")["Path"]
    assert "kbtray" not in registry(rf"{_CURRENT_VERSION}\Run")
    assert not registry(CHROME_KEY) and not Path(extension["folder"]).exists()
    assert Path(note["path"]).exists()

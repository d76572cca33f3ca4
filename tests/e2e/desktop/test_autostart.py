import json
import os
import plistlib
import shutil
import subprocess
import sys

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.ui.desktop.autostart import open_autostart
from kbtray.ui.desktop.autostart.macos import LaunchAgent
from tests.support.desktop_driver import WINDOWS, eventually, only_linux, only_windows

ARGUMENTS = ["我的 文件", "100% $HOME `id` %PATH%", "a\\b \"c\" 'd' &;"]
RECORD = "import json, sys; open(sys.argv[1], 'w').write(json.dumps(sys.argv[2:]))"
WINDOWS_KEYS = r"Software\Microsoft\Windows\CurrentVersion"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("KBTRAY_HOME", str(tmp_path / "知识 库"))
    entry = open_autostart([])
    yield tmp_path / "知识 库"
    if WINDOWS:
        entry.set_enabled(False)


def log_in(entry, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "KBTRAY_HOME"}
    if WINDOWS:
        import winreg

        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, WINDOWS_KEYS + r"\Run") as key:
            command = winreg.QueryValueEx(key, entry._name)[0]
        assert "pythonw.exe" in command
    else:
        if not shutil.which("gio"):
            pytest.skip("needs GLib's gio to run a desktop entry")
        command = ["gio", "launch", *(tmp_path / "config/autostart").iterdir()]
    subprocess.run(command, env=environment, check=True)


def test_the_command_and_its_home_survive_a_login(tmp_path, home):
    record = tmp_path / "record.json"
    entry = open_autostart([sys.executable, "-c", RECORD, str(record), *ARGUMENTS])
    entry.set_enabled(True)
    log_in(entry, tmp_path)
    eventually(lambda: record.exists() and record.read_text(), json.dumps([*ARGUMENTS, "--home", str(home)]))


def test_switching_on_and_off_is_remembered():
    for enabled in (False, True, True, False):
        open_autostart([sys.executable]).set_enabled(enabled)
        assert open_autostart([sys.executable]).is_enabled() == enabled


def test_each_home_has_its_own_entry(tmp_path, monkeypatch):
    open_autostart([sys.executable]).set_enabled(True)
    monkeypatch.setenv("KBTRAY_HOME", str(tmp_path / "second"))
    assert not open_autostart([sys.executable]).is_enabled()
    monkeypatch.delenv("KBTRAY_HOME")
    assert not open_autostart([sys.executable]).is_enabled()


@only_linux
def test_an_entry_switched_off_in_the_desktop_settings_is_off(tmp_path):
    entry = open_autostart([sys.executable])
    entry.set_enabled(True)
    [file] = (tmp_path / "config/autostart").iterdir()
    file.write_text(file.read_text() + "Hidden=true\n")
    assert not entry.is_enabled()


@only_windows
def test_an_entry_switched_off_in_task_manager_is_off_until_enabled_again():
    import winreg

    entry = open_autostart([sys.executable])
    entry.set_enabled(True)
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, WINDOWS_KEYS + r"\Explorer\StartupApproved\Run") as key:
        winreg.SetValueEx(key, entry._name, 0, winreg.REG_BINARY, b"\3" + bytes(11))
    assert not entry.is_enabled()
    entry.set_enabled(True)
    assert entry.is_enabled()


@only_linux
def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    (tmp_path / "config").touch()
    with pytest.raises(KbtrayError, match="starting at login"):
        open_autostart([sys.executable]).set_enabled(True)


@only_linux
def test_the_launch_agent_for_macos_holds_the_command_and_its_home(tmp_path, home):
    LaunchAgent(ARGUMENTS).set_enabled(True)
    [file] = (tmp_path / "Library/LaunchAgents").iterdir()
    agent = plistlib.loads(file.read_bytes())
    assert (agent["Label"] + ".plist", agent["ProgramArguments"]) == (
        file.name,
        [*ARGUMENTS, "--home", str(home)],
    )
    assert agent["RunAtLoad"]

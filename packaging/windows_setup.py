"""These steps of installer.nsi are safer in Python. NSIS would cut a long PATH short."""

import ctypes
import os
import sys
import winreg
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from kbtray.extension.registration import installing

_FOLDER = Path(sys.executable).parent
_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
_ALL_WINDOWS, _WM_SETTINGCHANGE, _SKIP_HUNG = 0xFFFF, 0x1A, 0x2


def stop() -> None:
    """Stop kbtray, since a running program's files cannot be replaced. What it has accepted is already on disk."""
    running = [
        process
        for process in psutil.process_iter(["exe"])
        if process.pid != os.getpid()
        and Path(process.info["exe"] or "") in (_FOLDER / "kbtray.exe", _FOLDER / "kbtray-tray.exe")
    ]
    for process in running:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(running, timeout=10)


def add() -> None:
    _set_on_path(True)


def remove() -> None:
    stop()  # A running tray could register itself again.
    _set_on_path(False)
    installing.remove_for_this_program()
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
        for name, line in list(_values(key)):
            if str(_FOLDER / "kbtray-tray.exe").lower() in str(line).lower():
                winreg.DeleteValue(key, name)


def _set_on_path(is_on: bool) -> None:
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        others = [entry for entry in path.split(";") if entry and Path(entry) != _FOLDER]
        winreg.SetValueEx(key, "Path", 0, kind, ";".join([*others, *[str(_FOLDER)] * is_on]))
    ctypes.windll.user32.SendMessageTimeoutW(
        _ALL_WINDOWS, _WM_SETTINGCHANGE, 0, "Environment", _SKIP_HUNG, 2000, None
    )


def _values(key: winreg.HKEYType) -> Iterator[tuple[str, object]]:
    for index in range(winreg.QueryInfoKey(key)[1]):
        yield winreg.EnumValue(key, index)[:2]


STEPS = {"stop": stop, "add": add, "remove": remove}

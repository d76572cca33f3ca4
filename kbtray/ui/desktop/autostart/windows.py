"""This module starts kbtray at login on Windows."""

import contextlib
import subprocess
import sys
import winreg

from kbtray.core.paths import without_console
from kbtray.ui.desktop.autostart.base import Autostart

assert sys.platform == "win32"

_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Task Manager switches an entry off here, with a value whose first byte is odd.
_APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"


class RunKey(Autostart):
    """A RunKey is a value under the registry's Run key. It starts the variant of the program that has no console."""

    def is_enabled(self) -> bool:
        approval = self._value(_APPROVED)
        switched_off = isinstance(approval, bytes) and approval[0] % 2 == 1
        return self._value(_RUN) is not None and not switched_off

    def _add(self) -> None:
        line = subprocess.list2cmdline(without_console(self._command))
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
            winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, line)
        self._delete(_APPROVED)

    def _remove(self) -> None:
        self._delete(_RUN)
        self._delete(_APPROVED)

    def _value(self, path: str) -> object:
        with contextlib.suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
            return winreg.QueryValueEx(key, self._name)[0]
        return None

    def _delete(self, path: str) -> None:
        with (
            contextlib.suppress(FileNotFoundError),
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, access=winreg.KEY_SET_VALUE) as key,
        ):
            winreg.DeleteValue(key, self._name)

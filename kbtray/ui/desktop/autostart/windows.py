"""Windows: a value under the Run key.

A value can neither set a variable nor hide a console, so it has pythonw run a script that does both.
"""

import contextlib
import subprocess
import sys
import winreg
from pathlib import Path

from kbtray.paths import Folders
from kbtray.ui.desktop.autostart.base import Autostart

assert sys.platform == "win32"

_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Task Manager switches an entry off here, with a value whose first byte is odd.
_APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
_SCRIPT = """import os, subprocess
subprocess.Popen({command!a}, env=os.environ | {environment!a}, creationflags=subprocess.CREATE_NO_WINDOW)
"""


class RunKey(Autostart):
    @property
    def _script(self) -> Path:
        return Folders.locate().data / "login.pyw"

    def is_enabled(self) -> bool:
        approval = self._value(_APPROVED)
        switched_off = isinstance(approval, bytes) and approval[0] % 2 == 1
        return self._value(_RUN) is not None and not switched_off and self._script.is_file()

    def _add(self) -> None:
        self._script.parent.mkdir(parents=True, exist_ok=True)
        self._script.write_text(_SCRIPT.format(command=self._command, environment=self._environment), "ascii")
        line = subprocess.list2cmdline([Path(sys.executable).with_name("pythonw.exe"), self._script])
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
            winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, line)
        self._delete(_APPROVED)

    def _remove(self) -> None:
        self._delete(_RUN)
        self._delete(_APPROVED)
        self._script.unlink(missing_ok=True)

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

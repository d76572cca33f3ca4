"""This module reads and writes the few keys of Windows's registry that the set-up needs."""

import sys
from contextlib import suppress

if sys.platform == "win32":
    import winreg

_PROGRAMS = r"Software\Microsoft\Windows\CurrentVersion\App Paths"


def read(key: str) -> str:
    """Return the default value of one of the user's keys, or "" if there is none."""
    if sys.platform == "win32":
        with suppress(FileNotFoundError):
            return winreg.QueryValue(winreg.HKEY_CURRENT_USER, key)
    return ""


def write(key: str, value: str) -> None:
    if sys.platform == "win32":
        winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)


def delete(key: str) -> None:
    if sys.platform == "win32":
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)


def has_program(name: str) -> bool:
    """Return whether an installer has told Windows of this program, for the user or for everyone."""
    if sys.platform == "win32":
        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            with suppress(OSError), winreg.OpenKey(root, rf"{_PROGRAMS}\{name}"):
                return True
    return False

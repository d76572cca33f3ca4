"""This module writes the script by which a browser starts the host of this kbtray, with this kbtray's folders."""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from kbtray.core.paths import Folders, own_command
from kbtray.extension.registration.places import ExtensionPlaces

_HOST_COMMAND = "extension-host"
# Without KBTRAY_HOME, these decide where kbtray's folders are. A browser may have other values for them.
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


def wrapper_script(folders: Folders) -> bytes:
    """Return the script for this system. It prints nothing, and drops the arguments that the browser gives it."""
    command = own_command(_HOST_COMMAND)
    return _batch_file(command, folders) if sys.platform == "win32" else _shell_script(command, folders)


def starts_this_program(places: ExtensionPlaces) -> bool:
    """Return whether the batch file in these places starts this kbtray, and not one that is installed elsewhere."""
    program = _spelt_for_cmd(own_command()[0], places.root)
    try:
        return f'"{program}"'.lower() in places.wrapper.read_text("utf-8", "replace").lower()
    except OSError:
        return False


def _shell_script(command: list[str], folders: Folders) -> bytes:
    variables = {"KBTRAY_HOME": str(folders.data.parent) if folders.is_portable else ""}
    if not folders.is_portable:
        variables |= {name: os.environ.get(name, "") for name in _FOLDER_VARIABLES}
    lines = [
        "#!/bin/sh",
        "# Browsers start kbtray's extension host through this file. kbtray rewrites it.",
        *(f"export {name}={shlex.quote(value)}" for name, value in variables.items() if value),
        *(f"unset {name}" for name, value in variables.items() if not value),
        "# There is no exec, since a browser kills its own child, and the host must live to finish its saves.",
        f"if [ -x {shlex.quote(command[0])} ]; then",
        f"  {shlex.join(command)}",
        "else",
        f"  kbtray {_HOST_COMMAND}  # kbtray has been moved, and may be on the PATH.",
        "fi",
        "exit $?",
    ]
    return os.fsencode("\n".join(lines) + "\n")


def _batch_file(command: list[str], folders: Folders) -> bytes:
    """Return a batch file that is ASCII if it can be, since cmd reads it in whatever code page its console has."""
    own_folder = ExtensionPlaces.of(folders).root
    home = f"%~dp0{os.path.relpath(folders.data.parent, own_folder)}" if folders.is_portable else ""
    program = _spelt_for_cmd(command[0], own_folder)
    lines = [
        "@echo off",
        "rem Browsers start kbtray's extension host through this file. kbtray rewrites it.",
        "setlocal DisableDelayedExpansion",
        f'set "KBTRAY_HOME={home}"',
    ]
    if not program.isascii():
        # chcp would swallow the browser's first message if it could read it.
        lines.append('"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul 2>nul')
    lines += [
        f'if not exist "{program}" goto moved',
        # cmd reads a line at a time, so it must not come back to a file that may have been rewritten meanwhile.
        f'"{program}" {" ".join(command[1:])} & exit /b',
        ":moved",
        f"kbtray.exe {_HOST_COMMAND} & exit /b",
    ]
    return ("\r\n".join(lines) + "\r\n").encode()


def _spelt_for_cmd(program: str, own_folder: Path) -> str:
    """Return the program's path, in ASCII if a variable can stand for the rest, such as the user's name."""
    spellings = [program.replace("%", "%%")]
    for variable, folder in (("%~dp0", own_folder), ("%USERPROFILE%\\", Path.home())):
        with suppress(ValueError):  # They are on different drives.
            spellings.append(variable + os.path.relpath(program, folder).replace("%", "%%"))
    return next(filter(str.isascii, spellings), spellings[0])

"""This module writes the script by which a browser starts the host of this kbtray, with this kbtray's folders."""

import os
import shlex
import sys

from kbtray.core.paths import Folders, own_command

_HOST_COMMAND = "extension-host"
# Without KBTRAY_HOME, these decide where kbtray's folders are. A browser may have other values for them.
_FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


def wrapper_script(folders: Folders) -> bytes:
    """Return the script for this system. It prints nothing, and drops the arguments that the browser gives it."""
    command = own_command(_HOST_COMMAND)
    home = str(folders.data.parent) if folders.is_portable else ""
    return _batch_file(command, home) if sys.platform == "win32" else _shell_script(command, home)


def _shell_script(command: list[str], home: str) -> bytes:
    variables = {"KBTRAY_HOME": home}
    if not home:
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


def _batch_file(command: list[str], home: str) -> bytes:
    program, *arguments = (word.replace("%", "%%") for word in command)
    lines = [
        "@echo off",
        "rem Browsers start kbtray's extension host through this file. kbtray rewrites it.",
        "setlocal DisableDelayedExpansion",
        "rem The lines below are in UTF-8. chcp would swallow the browser's first message if it could read it.",
        '"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul 2>nul',
        f'set "KBTRAY_HOME={home.replace("%", "%%")}"',
        # cmd reads a line at a time, so it must not come back to a file that may have been rewritten meanwhile.
        f'"{program}" {" ".join(arguments)} & exit /b',
    ]
    return ("\r\n".join(lines) + "\r\n").encode()

"""This module opens links, folders and notes in other programs, without waiting for them.

A failure that is known at once is raised as a KbtrayError. If the other program fails later, the error goes to
`on_failure`, on another thread.
"""

import ctypes
import json
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import platformdirs

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.desktop.session import child_environment

OnFailure = Callable[[KbtrayError], None]


def _log_failure(error: KbtrayError) -> None:
    logging.getLogger(__name__).warning("%s", error)


def open_link(url: str, on_failure: OnFailure = _log_failure) -> None:
    """Open a web link in the default browser, and refuse any other kind of link."""
    if not re.fullmatch(r"https?://[^\x00-\x1f]+", url, re.IGNORECASE):
        raise KbtrayError(tr("Only http and https links can be opened."))
    # A quote or a space could end the argument in the browser's command line.
    _open_with_default(re.sub(r'[ "]', lambda found: quote(found[0]), url), on_failure)


def open_folder(path: Path, on_failure: OnFailure = _log_failure) -> None:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a folder that may not be read)
        raise KbtrayError(tr("The folder {path} is not there.", path=path))
    _open_with_default(str(path.absolute()), on_failure)


def open_note(path: Path, editor: str, on_failure: OnFailure = _log_failure) -> None:
    """Open a note in `editor`, which is "obsidian", "system" or a command line.

    An empty `editor` means Obsidian if the note is in one of its vaults, and otherwise the system's choice.
    """
    if not os.path.isfile(path):  # noqa: PTH113 (as above)
        raise KbtrayError(tr("The note has been moved or deleted."))
    path, editor = path.absolute(), editor.strip()
    if editor.lower() == "system":
        _open_with_default(str(path), on_failure)
    elif editor and editor.lower() != "obsidian":
        _start([*_split_command(editor), str(path)], on_failure)
    elif (known := _path_in_obsidian(path)) or editor:
        _open_with_default("obsidian://open?path=" + quote(bytes(known or path), safe=""), on_failure)
    else:
        _open_with_default(str(path), on_failure)


def obsidian_vaults() -> list[Path]:
    """Return the vaults that Obsidian knows and that still exist, the most recently opened first."""
    folders = [platformdirs.user_config_path("obsidian", appauthor=False, roaming=True)]
    if sys.platform == "linux":
        folders.append(Path.home() / ".var/app/md.obsidian.Obsidian/config/obsidian")
        folders.append(Path.home() / "snap/obsidian/current/.config/obsidian")
    listed = [vault for folder in folders for vault in _listed_vaults(folder / "obsidian.json")]
    return list(dict.fromkeys(path for _, path in sorted(listed, reverse=True)))


def _listed_vaults(file: Path) -> list[tuple[float, Path]]:
    try:
        vaults = json.loads(file.read_bytes())["vaults"].values()
        listed = [(float(vault.get("ts", 0)), Path(vault["path"])) for vault in vaults]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        # Obsidian is not installed, or is just now writing its file.
        return []
    return [(opened, path) for opened, path in listed if os.path.isdir(path)]  # noqa: PTH112


def _path_in_obsidian(note: Path) -> Path | None:
    """Return a note's path as Obsidian spells it, or None if the note is in none of its vaults.

    WORKAROUND: Obsidian compares paths as text, so it misses a vault that is reached through a symbolic link.
    """
    real = note.resolve()
    for vault in obsidian_vaults():
        if real.is_relative_to(vault.resolve()):
            return vault / real.relative_to(vault.resolve())
    return None


def _split_command(editor: str) -> list[str]:
    if sys.platform == "darwin" and editor.rstrip("/").endswith(".app") and Path(editor).is_dir():
        return ["open", "-a", editor]
    # A file dialog gives a program's path without quotes, even if it has spaces.
    if shutil.which(editor):
        return [editor]
    # On Windows a backslash is part of the path, but shlex would take it for an escape.
    try:
        program, *arguments = shlex.split(editor.replace("\\", "\\\\") if sys.platform == "win32" else editor)
    except ValueError:
        raise KbtrayError(tr("The editor command has an unclosed quote: {editor}", editor=editor)) from None
    return [os.path.expanduser(program), *arguments]  # noqa: PTH111 (Path would drop a leading "./")


def _open_with_default(target: str, on_failure: OnFailure) -> None:
    if sys.platform == "win32":
        threading.Thread(target=_shell_open, args=(target, on_failure), daemon=True).start()
    else:
        _start(["open" if sys.platform == "darwin" else "xdg-open", target], on_failure)


if sys.platform == "win32":

    def _shell_open(target: str, on_failure: OnFailure) -> None:
        """Open a target through ShellExecute, which can take seconds and needs COM on its thread."""
        ole32 = ctypes.WinDLL("ole32")
        ole32.CoInitialize(None)
        try:
            os.startfile(target)
        except OSError as cause:
            on_failure(KbtrayError(tr("Windows could not open it: {cause}", cause=cause.strerror)))
        finally:
            ole32.CoUninitialize()


def _start(command: list[str], on_failure: OnFailure) -> None:
    name = command[0]
    program = shutil.which(name)
    if not program:
        raise KbtrayError(tr("The program {name} was not found.", name=name))
    environment = child_environment()
    line: str | list[str] = [program, *command[1:]]
    flags = 0
    if sys.platform == "win32" and program.lower().endswith((".cmd", ".bat")):
        # WORKAROUND: cmd.exe runs these (VS Code's `code` is one), and would obey an & or a % in the note's
        # name. So the name goes in a variable, which cmd.exe expands only once, and keeps as text between quotes.
        environment["KBTRAY_NOTE"] = command[-1]
        line = subprocess.list2cmdline(line[:-1]) + ' "%KBTRAY_NOTE%"'
        flags = subprocess.CREATE_NO_WINDOW
    try:
        process = subprocess.Popen(
            line,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
    except OSError as cause:
        raise KbtrayError(tr("Cannot start {name}: {cause}", name=name, cause=cause.strerror)) from cause

    def wait() -> None:
        if status := process.wait():
            on_failure(
                KbtrayError(tr("{name} could not open it (status {status}).", name=name, status=status))
            )

    threading.Thread(target=wait, daemon=True).start()

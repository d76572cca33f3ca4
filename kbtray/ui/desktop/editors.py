"""This module finds the Markdown editors that are installed, for the user to choose from."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.desktop.opening import obsidian_vaults


class _Editor(NamedTuple):
    name: str
    commands: tuple[str, ...]  # its names on the PATH, where Flatpak's is the app's id
    mac_app: str = ""
    windows_program: str = ""  # within one of the folders that programs are installed in


_OBSIDIAN = _Editor("Obsidian", ("obsidian", "md.obsidian.Obsidian"), "Obsidian", "Obsidian/Obsidian.exe")
_OTHERS = (
    _Editor("Typora", ("typora", "io.typora.Typora"), "Typora", "Typora/Typora.exe"),
    _Editor("VS Code", ("code", "com.visualstudio.code"), "Visual Studio Code", "Microsoft VS Code/Code.exe"),
    _Editor("VSCodium", ("codium", "com.vscodium.codium"), "VSCodium", "VSCodium/VSCodium.exe"),
    _Editor("Cursor", ("cursor",), "Cursor", "cursor/Cursor.exe"),
    _Editor("Zed", ("zed", "zeditor", "dev.zed.Zed"), "Zed"),
    _Editor("Sublime Text", ("subl",), "Sublime Text", "Sublime Text/sublime_text.exe"),
    _Editor("MarkText", ("marktext", "com.github.marktext.marktext"), "MarkText", "MarkText/MarkText.exe"),
    _Editor("Zettlr", ("zettlr", "com.zettlr.Zettlr"), "Zettlr", "Zettlr/Zettlr.exe"),
    _Editor("iA Writer", (), "iA Writer"),
    _Editor("ghostwriter", ("ghostwriter",)),
    _Editor("Kate", ("kate",)),
    _Editor("GNOME Text Editor", ("gnome-text-editor",)),
    _Editor("gedit", ("gedit",)),
    _Editor("Mousepad", ("mousepad",)),
    _Editor("Notepad++", (), windows_program="Notepad++/notepad++.exe"),
)


def installed_editors() -> dict[str, str]:
    """Return the name of each editor that was found, by the value that the setting `editor` takes for it."""
    found = {"obsidian": _OBSIDIAN.name} if obsidian_vaults() or any(_programs_of(_OBSIDIAN)) else {}
    return found | {program: editor.name for editor in _OTHERS if (program := next(_programs_of(editor), ""))}


def programs_folder() -> str:
    """Return the folder in which to start looking for a program."""
    if sys.platform == "win32":
        return os.environ.get("PROGRAMFILES", "")
    return "/Applications" if sys.platform == "darwin" else "/usr/bin"


def check_program(file: Path) -> None:
    """Refuse a file that cannot be started."""
    if not (shutil.which(file) or (file.suffix == ".app" and file.is_dir())):
        raise KbtrayError(tr("{file} is not a program.", file=file.name))


def _programs_of(editor: _Editor) -> Iterator[str]:
    """Yield what starts this editor on this computer, best first."""
    files: list[Path] = []
    if sys.platform == "darwin" and editor.mac_app:
        files = [root / "Applications" / f"{editor.mac_app}.app" for root in (Path("/"), Path.home())]
    elif sys.platform == "win32" and editor.windows_program:
        folders = (os.path.expandvars(name) for name in ("%LOCALAPPDATA%/Programs", "%PROGRAMFILES%"))
        files = [Path(folder, editor.windows_program) for folder in folders]
    elif sys.platform == "linux":
        roots = (Path("/var/lib"), Path.home() / ".local/share")
        files = [root / "flatpak/exports/bin" / name for root in roots for name in editor.commands]
    yield from (str(file) for file in files if os.path.exists(file))  # noqa: PTH110 (Path raises if it may not look)
    yield from filter(shutil.which, editor.commands)

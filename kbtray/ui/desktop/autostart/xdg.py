"""This module starts kbtray at login on Linux."""

import re
from pathlib import Path

import platformdirs

from kbtray.ui.desktop.autostart.base import Autostart

# A desktop's own settings switch an entry off with one of these lines.
_SWITCHED_OFF = re.compile(rb"^(Hidden *= *true|X-GNOME-Autostart-enabled *= *false)", re.MULTILINE)


class DesktopEntry(Autostart):
    """A DesktopEntry is a .desktop file in the user's autostart folder."""

    @property
    def _file(self) -> Path:
        return platformdirs.user_config_path("autostart") / f"{self._name}.desktop"

    def is_enabled(self) -> bool:
        try:
            return not _SWITCHED_OFF.search(self._file.read_bytes())
        except OSError:
            return False

    def _add(self) -> None:
        command = " ".join(map(_quote, self._command))
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_text(
            f"[Desktop Entry]\nType=Application\nName=kbtray\nIcon=kbtray\nExec={command}\nTerminal=false\n",
            "utf-8",
            errors="surrogateescape",
        )

    def _remove(self) -> None:
        self._file.unlink(missing_ok=True)


def _quote(word: str) -> str:
    """Escape a word for an Exec line, which is unescaped twice: as a value in the file, and then as a command."""
    if not re.fullmatch(r"[\w/.=-]+", word):
        word = '"' + re.sub(r'(["`$\\])', r"\\\1", word) + '"'
    return word.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")

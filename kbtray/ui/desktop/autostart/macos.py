"""This module starts kbtray at login on macOS."""

import plistlib
from pathlib import Path

from kbtray.ui.desktop.autostart.base import Autostart


class LaunchAgent(Autostart):
    """A LaunchAgent is a property list that launchd reads at the next login."""

    @property
    def _file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"local.{self._name}.plist"

    def is_enabled(self) -> bool:
        return self._file.is_file()

    def _add(self) -> None:
        agent = {
            "Label": self._file.stem,
            "ProgramArguments": self._command,
            "RunAtLoad": True,
            # Without these, launchd throttles kbtray, and ends the editors that kbtray opened when kbtray quits.
            "ProcessType": "Interactive",
            "AbandonProcessGroup": True,
        }
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_bytes(plistlib.dumps(agent))

    def _remove(self) -> None:
        self._file.unlink(missing_ok=True)

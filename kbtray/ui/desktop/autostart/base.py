"""This module holds what the login entries of all systems have in common."""

import hashlib
import os
from abc import ABC, abstractmethod
from pathlib import Path

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr


class Autostart(ABC):
    """An Autostart is the system's entry that runs a command at login. Each KBTRAY_HOME has an entry of its own."""

    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._name = "kbtray"
        if home := os.environ.get("KBTRAY_HOME"):
            folder = Path(home).expanduser().resolve()
            self._name += "-" + hashlib.sha256(bytes(folder)).hexdigest()[:8]
            self._command = [*command, "--home", str(folder)]

    @abstractmethod
    def is_enabled(self) -> bool: ...

    def set_enabled(self, enabled: bool) -> None:
        try:
            if enabled:
                self._add()
            else:
                self._remove()
        except OSError as cause:
            raise KbtrayError(tr("Cannot change starting at login: {cause}", cause=cause)) from cause

    @abstractmethod
    def _add(self) -> None: ...

    @abstractmethod
    def _remove(self) -> None: ...

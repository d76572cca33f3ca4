"""This module says where one kbtray instance keeps the files that browsers use."""

import sys
from dataclasses import dataclass
from pathlib import Path

from kbtray.core.paths import Folders


@dataclass(frozen=True)
class ExtensionPlaces:
    """ExtensionPlaces names the files that setting up makes in the data folder. All of them are under `root`."""

    root: Path

    @classmethod
    def of(cls, folders: Folders) -> "ExtensionPlaces":
        return cls(folders.data / "browser-extension")

    @property
    def unpacked(self) -> Path:
        """Return the folder that the user loads into Chrome and the browsers like it."""
        return self.root / "kbtray"

    @property
    def firefox_archive(self) -> Path:
        return self.root / "kbtray.xpi"

    @property
    def fingerprint(self) -> Path:
        """Return the file that says which version of the extension those two were made from.

        The extension reads it too, and reloads itself when it has changed.
        """
        return self.unpacked / "fingerprint.txt"

    @property
    def wrapper(self) -> Path:
        """Return the script that browsers start. A host's manifest can carry no arguments, so this adds them."""
        return self.root / ("host.bat" if sys.platform == "win32" else "host.sh")

    @property
    def is_set_up(self) -> bool:
        return self.wrapper.is_file()

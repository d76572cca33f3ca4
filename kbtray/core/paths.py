"""This module says where kbtray's own files are, and how to start kbtray again."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]
IS_PACKAGED: bool = getattr(sys, "frozen", False)
# A wheel and the packaged app carry the resources inside the package; a checkout has them beside it.
CHECKOUT = None if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES = (CHECKOUT or _PACKAGE) / "resources"


def own_command(*arguments: str) -> list[str]:
    """Return the command line that starts this same kbtray again."""
    if not IS_PACKAGED:
        # With -P, a folder that happens to be the current one cannot supply modules.
        return [sys.executable, "-P", "-m", "kbtray", *arguments]
    # The Windows tray is a program of its own, which shows its errors in a dialog. A child must not.
    program = Path(sys.executable)
    return [str(program.with_name("kbtray.exe") if sys.platform == "win32" else program), *arguments]


def without_console(command: list[str]) -> list[str]:
    """Return the command with the variant of its program that opens no console window. Only Windows has those."""
    program = Path(command[0])
    variants = {"python.exe": "pythonw.exe", "kbtray.exe": "kbtray-tray.exe"}
    return [str(program.with_name(variants.get(program.name.lower(), program.name))), *command[1:]]


@dataclass(frozen=True)
class Folders:
    """Folders names the places for one instance's settings, data, cache and default vault."""

    config: Path
    data: Path
    cache: Path
    default_vault: Path
    is_portable: bool = False

    @classmethod
    def under(cls, home: Path) -> "Folders":
        return cls(home / "config", home / "data", home / "cache", home / "vault", is_portable=True)

    @classmethod
    def locate(cls) -> "Folders":
        """Return the folders under `KBTRAY_HOME` if that is set, and otherwise the system's usual ones."""
        if home := os.environ.get("KBTRAY_HOME"):
            return cls.under(Path(home).expanduser().resolve())
        system = platformdirs.PlatformDirs("kbtray", appauthor=False)
        vault = Path.home() / "my-kb"
        return cls(system.user_config_path, system.user_data_path, system.user_cache_path, vault)

    def create(self) -> "Folders":
        """Create the folders, other than the vault, so that only their owner can read them."""
        for folder in (self.config, self.data, self.cache):
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)
        return self

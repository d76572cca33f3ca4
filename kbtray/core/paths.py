"""Where kbtray's own files live."""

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
    """The command line that starts this same kbtray again."""
    if not IS_PACKAGED:
        # -P: a folder that happens to be the current one must not supply modules.
        return [sys.executable, "-P", "-m", "kbtray", *arguments]
    # The Windows tray is a program of its own, which shows its errors in a dialog. A child must not.
    program = Path(sys.executable)
    return [str(program.with_name("kbtray.exe") if sys.platform == "win32" else program), *arguments]


@dataclass(frozen=True)
class Folders:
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
        if home := os.environ.get("KBTRAY_HOME"):
            return cls.under(Path(home).expanduser().resolve())
        system = platformdirs.PlatformDirs("kbtray", appauthor=False)
        return cls(
            system.user_config_path, system.user_data_path, system.user_cache_path, Path.home() / "my-kb"
        )

    def create(self) -> "Folders":
        for folder in (self.config, self.data, self.cache):
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)
        return self

"""Where kbtray's own files live."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the resources inside the package; a checkout has them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


@dataclass(frozen=True)
class Folders:
    config: Path
    data: Path
    cache: Path
    default_vault: Path

    @classmethod
    def under(cls, home: Path) -> "Folders":
        return cls(home / "config", home / "data", home / "cache", home / "vault")

    @classmethod
    def locate(cls) -> "Folders":
        if home := os.environ.get("KBTRAY_HOME"):
            return cls.under(Path(home).expanduser().resolve())
        system = platformdirs.PlatformDirs("kbtray", appauthor=False)
        return cls(system.user_config_path, system.user_data_path, system.user_cache_path, Path.home() / "my-kb")

    def create(self) -> "Folders":
        for folder in (self.config, self.data, self.cache):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self

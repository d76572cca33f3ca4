"""This module finds those of kbtray's own folders that are links to somewhere else.

kbtray writes through such a link, so it reads through it too. It follows no other link to a folder, which could
lead to any amount of the user's disk.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from kbtray.settings.notes import RESERVED_FOLDERS
from kbtray.vault.layout import subfolder_of
from kbtray.vault.path_encoding import Root, spelt

MIRROR_FOLDER = "feishu"
OWN_NAME = re.compile("|".join([r"\d{4}", *RESERVED_FOLDERS]))


class LinkedFolders:
    """LinkedFolders gives every file one path in the vault, however many ways lead to it."""

    def __init__(self, root: Path) -> None:
        self.real_root = _real(root)
        self.targets: dict[str, Path] = {}  # each followed link's path in the vault, with its real folder
        self._paths = {self.real_root: ""}
        root = Root(root)
        links = []
        for path in _own_folders(root):
            folder = root / path
            if (real := _real(folder)) == _real(folder.parent) / folder.name:
                self._paths.setdefault(real, path)
            else:
                links.append((path, real))
        for path, real in links:
            above_link = (self.real_root, _real((root / path).parent))
            is_loop = any(place.is_relative_to(real) for place in above_link)
            if not is_loop and real not in self._paths:
                self.targets[path], self._paths[real] = real, path

    def path_of(self, file: Path) -> str | None:
        """Return the path in the vault of what this one leads to, or None if that lies outside."""
        return self.path_of_real(_real(file))

    def path_of_real(self, real: Path) -> str | None:
        """Return the path in the vault of a real path, one with no links in it, without asking the disk."""
        for folder in (real, *real.parents):
            if folder in self._paths:
                below = spelt(real.relative_to(folder).as_posix())
                return PurePosixPath(self._paths[folder], below).as_posix()
        return None

    def second_paths(self) -> set[str]:
        """Return the paths under which a walk would come upon the linked folders a second time."""
        parents = {target: self.path_of_real(target.parent) for target in self.targets.values()}
        paths = (PurePosixPath(parent, spelt(target.name)) for target, parent in parents.items() if parent)
        return {path.as_posix() for path in paths}


def _own_folders(root: Path) -> Iterator[str]:
    """Yield kbtray's subfolder, the folders that it makes there, and the mirror's spaces."""
    home = subfolder_of(root)
    yield from (folder.as_posix() for folder in (*reversed(home.parents), home) if folder.name)
    for name in sorted(filter(OWN_NAME.fullmatch, _names(root / home))):
        yield (home / name).as_posix()
    mirror = home / MIRROR_FOLDER
    for name in sorted(_names(root / mirror)):
        if not name.startswith(".") and not name.endswith(".md"):
            yield (mirror / spelt(name)).as_posix()


def _names(folder: Path) -> list[str]:
    """List the folders and links in a folder."""
    with suppress(OSError), os.scandir(folder) as entries:
        return [entry.name for entry in entries if not entry.is_file(follow_symlinks=False)]
    return []


def _real(path: Path) -> Path:
    """Resolve a path. Unlike `Path.resolve`, it does not raise for a link that leads to itself."""
    return Path(os.path.realpath(path))

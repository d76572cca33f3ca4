"""Which Markdown files the vault holds."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from kbtray.atomic import TEMPORARY_SUFFIX, remove_if_abandoned
from kbtray.database import Database
from kbtray.vault.spelling import Root, spelt

# The stamp of something that is there but cannot be read now. Whatever is known of it still holds.
UNAVAILABLE = "unavailable"
_WINDOWS_ONLINE_ONLY = 0x400000  # FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS
_MACOS_ONLINE_ONLY = 0x40000000  # SF_DATALESS
_ICLOUD_SUFFIX = ".icloud"
_SUFFIXES = (".md", ".markdown")


def is_note_name(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES) and not is_hidden(path)


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def stamp(file: Path) -> str | None:
    """Changes whenever the file does. None if there is no such file."""
    try:
        return _stamp(file.stat())
    except (FileNotFoundError, NotADirectoryError):
        # Path.exists would raise if the placeholder's name is too long.
        return UNAVAILABLE if os.path.lexists(file.with_name(f".{file.name}{_ICLOUD_SUFFIX}")) else None
    except OSError:
        return UNAVAILABLE


def is_there(root: Path, path: str) -> bool:
    """Under this very spelling. On Windows and macOS, `stat` still finds a file whose name has changed case."""
    if (found := stamp(root / path)) in (None, UNAVAILABLE):
        return found is not None
    steps = [root / step for step in (PurePosixPath(path), *PurePosixPath(path).parents[:-1])]
    try:
        return all(any(entry.name == step.name for entry in step.parent.iterdir()) for step in steps)
    except OSError:
        return True  # it cannot be told now


def walk(root: Path) -> dict[str, str]:
    """Every note with its stamp. A folder that cannot be listed is given too, with a final slash.

    A search with no tray running waits for this, so the loop is kept lean.
    """
    root, stamps, folders = Root(root), {}, [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    path = folder + (name := spelt(entry.name))
                    if name[0] == ".":
                        if name.endswith(_ICLOUD_SUFFIX):
                            stamps[folder + name[1:].removesuffix(_ICLOUD_SUFFIX)] = UNAVAILABLE
                        elif name.endswith(TEMPORARY_SUFFIX):
                            remove_if_abandoned(Path(entry.path))
                    elif entry.is_dir(follow_symlinks=False):
                        folders.append(f"{path}/")
                    elif name[-9:].lower().endswith(_SUFFIXES):
                        try:
                            if entry.is_file():
                                stamps[path] = _stamp(entry.stat())
                        except FileNotFoundError:
                            continue
                        except OSError:  # such as a link that leads to itself
                            stamps[path] = UNAVAILABLE
        except OSError:
            stamps[folder] = UNAVAILABLE
    return stamps


def differences(found: dict[str, str], known: dict[str, str]) -> tuple[dict[str, str], set[str]]:
    """The new and changed paths with their stamps, and the paths that are gone."""
    paths = {path for path, _ in found.items() ^ known.items()}
    changed = {path: found[path] for path in paths if path in found}
    return changed, paths - changed.keys()


def _stamp(status: os.stat_result) -> str:
    if (sys.platform == "win32" and status.st_file_attributes & _WINDOWS_ONLINE_ONLY) or (
        sys.platform == "darwin" and status.st_flags & _MACOS_ONLINE_ONLY
    ):
        return UNAVAILABLE  # reading it would download it
    return f"{status.st_mtime_ns}:{status.st_size}"


def recorded_stamps(db: Database, table: str, paths: Iterable[str] | None) -> dict[str, str]:
    """What a table knows of these notes, or of all."""
    if paths is None:
        return dict(db.rows(f"SELECT path, stamp FROM {table}"))
    among = f"SELECT path, stamp FROM {table} WHERE path IN (SELECT value FROM json_each(?))"
    return dict(db.rows(among, json.dumps(list(paths))))


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[2])


def modified_in(stamp: str) -> float:
    return int(stamp.partition(":")[0]) / 1e9

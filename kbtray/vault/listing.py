"""Which Markdown files the vault holds."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from kbtray.atomic import TEMPORARY_SUFFIX
from kbtray.database import Database
from kbtray.text.folding import printable

# The stamp of something that is there but cannot be read now. Whatever is known of it still holds.
UNAVAILABLE = "unavailable"
_WINDOWS_ONLINE_ONLY = 0x400000  # FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS
_MACOS_ONLINE_ONLY = 0x40000000  # SF_DATALESS
_ICLOUD_SUFFIX = ".icloud"


def is_note_name(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown")) and not is_hidden(path) and printable(path) == path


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


def walk(root: Path) -> Iterator[tuple[str, str]]:
    """Every note with its stamp. A folder that cannot be listed is given too, with a final slash."""
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(root / folder))
        except OSError:
            yield folder, UNAVAILABLE
            continue
        for entry in entries:
            name = entry.name
            if not name.startswith("."):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{name}/")
                elif is_note_name(folder + name) and (found := _stamp_of_entry(entry)):
                    yield folder + name, found
            elif name.endswith(_ICLOUD_SUFFIX):
                yield folder + name[1:].removesuffix(_ICLOUD_SUFFIX), UNAVAILABLE
            elif name.endswith(TEMPORARY_SUFFIX):
                _remove_if_abandoned(Path(entry.path))


def _stamp_of_entry(entry: os.DirEntry[str]) -> str | None:
    try:
        return _stamp(entry.stat()) if entry.is_file() else None
    except FileNotFoundError:
        return None
    except OSError:  # such as a link that leads to itself
        return UNAVAILABLE


def _stamp(status: os.stat_result) -> str:
    online_only = getattr(status, "st_file_attributes", 0) & _WINDOWS_ONLINE_ONLY
    if online_only or getattr(status, "st_flags", 0) & _MACOS_ONLINE_ONLY:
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


def _remove_if_abandoned(file: Path) -> None:
    with suppress(OSError):
        if time.time() - file.stat().st_mtime > 600:
            file.unlink()

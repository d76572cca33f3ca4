"""This module lists the Markdown files in the vault, each with a stamp by which a change to it is noticed.

A stamp is the file's modification time in nanoseconds and its size, joined by a colon.
"""

import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from kbtray.settings.search import PACKAGE_FOLDERS
from kbtray.storage.atomic import TEMPORARY_SUFFIX, put_back_if_abandoned, remove_if_abandoned
from kbtray.storage.database import Database
from kbtray.storage.displacing import ASIDE_SUFFIX
from kbtray.vault.linked_folders import MIRROR_FOLDER, LinkedFolders
from kbtray.vault.path_encoding import Root, spelt

# This is the stamp of something that is there but cannot be read now. Whatever is known of it still holds.
UNAVAILABLE = "unavailable"
_WINDOWS_ONLINE_ONLY = 0x400000  # FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS
_MACOS_ONLINE_ONLY = 0x40000000  # SF_DATALESS
_ICLOUD_SUFFIX = ".icloud"
_SUFFIXES = (".md", ".markdown")


def is_note_name(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES) and not is_hidden(path)


def is_hidden(path: str) -> bool:
    """Return whether a path is, or lies in, something that starts with a dot or a folder of packages."""
    if "/." in f"/{path}":
        return True
    # The mirror's folders are named after documents, which may be called anything.
    before_mirror = f"/{path}".partition(f"/{MIRROR_FOLDER}/")[0]
    return not PACKAGE_FOLDERS.isdisjoint(before_mirror.split("/"))


def stamp(file: Path) -> str | None:
    """Return the file's stamp, which changes whenever the file does, or None if there is no such file.

    iCloud leaves a placeholder for a file that is online only, which is then `UNAVAILABLE` and not missing.
    """
    try:
        return _stamp(file.stat())
    except (FileNotFoundError, NotADirectoryError):
        # WORKAROUND: `Path.exists` raises if the placeholder's name is too long for the drive.
        return UNAVAILABLE if os.path.lexists(file.with_name(f".{file.name}{_ICLOUD_SUFFIX}")) else None
    except OSError:
        return UNAVAILABLE


def is_there(root: Path, path: str) -> bool:
    """Return whether a walk would find a note under this very path.

    `stat` also finds it by a second way through a link and, on Windows and macOS, after its name has changed case.
    """
    if is_hidden(path):
        return False
    if (found := stamp(root / path)) in (None, UNAVAILABLE):
        return found is not None
    folder = PurePosixPath(path).parent.as_posix()
    if LinkedFolders(root).path_of(root / folder) not in (folder, None):
        return False
    steps = [root / step for step in (PurePosixPath(path), *PurePosixPath(path).parents[:-1])]
    try:
        return all(any(entry.name == step.name for entry in step.parent.iterdir()) for step in steps)
    except OSError:
        return True  # What cannot be checked now must not count as deleted.


def walk(root: Path, on_folder: Callable[[str], None] | None = None) -> dict[str, str]:
    """Return every note's path with its stamp. A folder that cannot be listed is given too, with a final slash.

    `on_folder` is called before each folder is listed. On the way, the walk clears up after writes that were
    killed. A search with no tray running waits for it, so the loop is kept lean.
    """
    root, links = Root(root), LinkedFolders(root)
    stamps: dict[str, str] = {}
    folders = ["", *(f"{path}/" for path in links.targets)]
    walked_as_links = {*links.targets, *links.second_paths()}
    while folders:
        folder = folders.pop()
        try:
            if on_folder:
                on_folder(folder)
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    path = folder + (name := spelt(entry.name))
                    if name[0] == ".":
                        if name.endswith(_ICLOUD_SUFFIX):
                            stamps[folder + name[1:].removesuffix(_ICLOUD_SUFFIX)] = UNAVAILABLE
                        elif name.endswith(TEMPORARY_SUFFIX):
                            remove_if_abandoned(Path(entry.path))
                        elif name.endswith(ASIDE_SUFFIX):
                            stamps |= _displaced_notes(root, folder, Path(entry.path))
                    elif entry.is_dir(follow_symlinks=False):
                        if path not in walked_as_links and not is_hidden(path):
                            folders.append(f"{path}/")
                    elif name[-9:].lower().endswith(_SUFFIXES):
                        try:
                            if entry.is_file():
                                stamps[path] = _stamp(entry.stat())
                        except FileNotFoundError:
                            continue
                        except OSError:  # It may be a link that leads to itself.
                            stamps[path] = UNAVAILABLE
        except OSError:
            stamps[folder] = UNAVAILABLE
    return stamps


def _displaced_notes(root: Path, folder: str, aside_folder: Path) -> dict[str, str]:
    """Return the stamp of a note that is being replaced, or was when kbtray was killed. It has not been deleted."""
    paths = []
    with suppress(OSError):
        paths = [folder + spelt(file.name) for file in aside_folder.iterdir()]
    put_back_if_abandoned(aside_folder)
    return {path: stamp(root / path) or UNAVAILABLE for path in paths if is_note_name(path)}


def differences(found: dict[str, str], known: dict[str, str]) -> tuple[dict[str, str], set[str]]:
    """Return the new and changed paths with their stamps, and the paths that are gone."""
    if found == known:  # This is the usual case, and far quicker to tell.
        return {}, set()
    paths = {path for path, _ in found.items() ^ known.items()}
    changed = {path: found[path] for path in paths if path in found}
    return changed, paths - changed.keys()


def _stamp(status: os.stat_result) -> str:
    if (sys.platform == "win32" and status.st_file_attributes & _WINDOWS_ONLINE_ONLY) or (
        sys.platform == "darwin" and status.st_flags & _MACOS_ONLINE_ONLY
    ):
        return UNAVAILABLE  # Reading it would download it.
    return f"{status.st_mtime_ns}:{status.st_size}"


def recorded_stamps(db: Database, table: str, paths: Iterable[str] | None) -> dict[str, str]:
    """Return the stamps that a table holds for these paths, or for all."""
    if paths is None:
        return dict(db.rows(f"SELECT path, stamp FROM {table}"))
    among = f"SELECT path, stamp FROM {table} WHERE path IN (SELECT value FROM json_each(?))"
    return dict(db.rows(among, json.dumps(list(paths))))


def size_of(file: Path) -> int:
    """Return the file's size, or 0 if it cannot be told."""
    try:
        return file.stat().st_size
    except OSError:
        return 0


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[2])


def modified_in(stamp: str) -> float:
    """Return the modification time that a stamp holds, as a Unix time."""
    return int(stamp.partition(":")[0]) / 1e9

"""This module replaces a file in two steps, where a drive cannot exchange two, so that the old one can be
checked.

The displaced file keeps its name and waits in a hidden folder beside its place. That folder is never simply
deleted: whatever a failure or a crash leaves in it is put back.
"""

import ctypes
import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ASIDE_SUFFIX = ".kbtray-old"
_TRIES, _PAUSE_SECONDS = 10, 0.02
_IGNORE_MERGE_ERRORS = 2  # Some drives have no permissions for the new file to inherit.
# After these errors of ReplaceFileW (the file is shared or locked, or a move failed), both files keep their names.
_NOTHING_MOVED = (32, 33, 1175, 1176)
_ONLY_DISPLACED = 1177  # The old file was moved aside, but the new one did not take its place.


class FileBusyError(OSError):
    """Another program is using the file, or has taken its name."""


@contextmanager
def place_aside(file: Path) -> Iterator[Path]:
    """Provide the path to displace the file to. Whatever is still there at the end is put back."""
    folder = file.with_name(f".{os.getpid()}-{os.urandom(3).hex()}{ASIDE_SUFFIX}")
    folder.mkdir()
    try:
        yield folder / file.name
    finally:
        with suppress(OSError):  # A later scan of the vault tries again.
            put_back(folder)


def displace(file: Path, new: Path, aside: Path) -> None:
    """Move the file aside and `new` into its place. A save that comes between the two is not overwritten."""
    if sys.platform == "win32":
        _displace_on_windows(file, new, aside)
    else:
        file.rename(aside)
        if not _move_if_free(new, file):
            raise FileBusyError


def put_back(folder: Path) -> None:
    """Move a displaced file back. If a file that lacks its text is there now, keep it as a conflict copy instead."""
    for aside in list(folder.iterdir()):
        file = folder.with_name(aside.name)
        if _move_if_free(aside, file):
            continue
        if aside.read_bytes() in file.read_bytes():
            aside.unlink()
        else:
            aside.rename(file.with_stem(f"{file.stem[:50]}.conflict-{os.urandom(3).hex()}"))
    folder.rmdir()


def _move_if_free(source: Path, target: Path) -> bool:
    """Rename a file unless the name is taken, and return whether it did."""
    try:
        os.link(source, target)
    except FileExistsError:
        return False
    except OSError:  # The drive has no hard links, so looking first is the best that can be done.
        if os.path.lexists(target):
            return False
        source.rename(target)
    else:
        source.unlink(missing_ok=True)
    return True


def _displace_on_windows(file: Path, new: Path, aside: Path) -> None:
    """Displace the file, waiting a little if it is open: scanners and sync tools open each file that changes."""
    for _ in range(_TRIES):
        if (code := _replace_file(file, new, aside)) not in _NOTHING_MOVED:
            break
        time.sleep(_PAUSE_SECONDS)
    if code in (*_NOTHING_MOVED, _ONLY_DISPLACED):
        raise FileBusyError


def _replace_file(file: Path, new: Path, aside: Path) -> int:
    """Call ReplaceFileW. Return 0 or the code of a failure that may pass, and raise any other failure."""
    if sys.platform == "win32":
        replace = ctypes.WinDLL("kernel32", use_last_error=True).ReplaceFileW
        if replace(str(file), str(new), str(aside), _IGNORE_MERGE_ERRORS, None, None):
            return 0
        if (code := ctypes.get_last_error()) in (*_NOTHING_MOVED, _ONLY_DISPLACED):
            return code
        raise ctypes.WinError(code)
    raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

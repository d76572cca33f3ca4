"""Replacing a file in two steps, where two files cannot be exchanged, so that the displaced one can be looked at.

The displaced file keeps its name and waits in a hidden folder beside its place. That folder is never simply
deleted: whatever a failure or a crash leaves in it is put back.
"""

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
# After a sharing or lock violation, or either of the first two partial failures, both files keep their names.
_NOTHING_MOVED = (32, 33, 1175, 1176)
_ONLY_DISPLACED = 1177


class FileBusyError(OSError):
    """Another program is using the file, or has taken its name."""


@contextmanager
def place_aside(file: Path) -> Iterator[Path]:
    """Gives the path to displace the file to. Whatever is still there at the end is put back."""
    folder = file.with_name(f".{os.getpid()}-{os.urandom(3).hex()}{ASIDE_SUFFIX}")
    folder.mkdir()
    try:
        yield folder / file.name
    finally:
        with suppress(OSError):  # A later scan of the vault tries again.
            put_back(folder)


def displace(file: Path, new: Path, aside: Path) -> None:
    """Moves the file aside and `new` into its place. A save that comes between the two is not overwritten."""
    if sys.platform == "win32":
        _displace_on_windows(file, new, aside)
    else:
        file.rename(aside)
        if not _move_if_free(new, file):
            raise FileBusyError


def put_back(folder: Path) -> None:
    """Returns a displaced file to its place. If a file without its text is there now, it becomes a copy beside it."""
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
    """Renames a file unless the name is taken, and says whether it did."""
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
    """Waits a little for a file that is open, since scanners and sync tools open each one that changes."""
    for _ in range(_TRIES):
        if (code := _replace_file(file, new, aside)) not in _NOTHING_MOVED:
            break
        time.sleep(_PAUSE_SECONDS)
    if code in (*_NOTHING_MOVED, _ONLY_DISPLACED):
        raise FileBusyError


def _replace_file(file: Path, new: Path, aside: Path) -> int:
    """Calls ReplaceFileW. Returns 0 or the code of a failure that may pass, and raises any other."""
    if sys.platform == "win32":
        import ctypes

        replace = ctypes.WinDLL("kernel32", use_last_error=True).ReplaceFileW
        if replace(str(file), str(new), str(aside), _IGNORE_MERGE_ERRORS, None, None):
            return 0
        if (code := ctypes.get_last_error()) in (*_NOTHING_MOVED, _ONLY_DISPLACED):
            return code
        raise ctypes.WinError(code)
    raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

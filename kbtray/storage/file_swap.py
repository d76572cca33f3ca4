"""This module changes a file that an editor may be saving at the same moment, without losing the editor's text."""

import ctypes
import errno
import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from kbtray.storage.displacing import FileBusyError, displace, place_aside

_SAVE_SECONDS = 0.3
_CURRENT_FOLDER = -100  # AT_FDCWD
_EXCHANGE = 2  # Linux's RENAME_EXCHANGE and macOS's RENAME_SWAP


def await_save(file: Path) -> None:
    """Wait a moment if the file is missing or newly empty, since editors make it so in the middle of a save."""
    deadline = time.monotonic() + _SAVE_SECONDS
    while _looks_half_saved(file) and time.monotonic() < deadline:
        time.sleep(0.01)


def replace_if_unchanged(file: Path, new: Path, expected: bytes) -> bool:
    """Put `new` in the file's place, unless the file no longer holds `expected`. The caller removes `new`."""
    sees_writers = not _is_open_for_writing(new)  # A network drive claims that every file is being written.

    def holds(path: Path, data: bytes) -> bool:
        try:
            return not (sees_writers and _is_open_for_writing(path)) and path.read_bytes() == data
        except FileNotFoundError:
            return False

    ours = new.read_bytes()
    if not holds(file, expected):
        return False
    # A save can still come between that check and the swap. The displaced file then has it, and is swapped back.
    with ExitStack() as asides:
        try:
            displaced = _swap(new, file, asides)
            if not (is_replaced := holds(displaced, expected)):
                displaced = _swap(displaced, file, asides)
                if not holds(displaced, ours):  # There has been a later save still.
                    displaced = _swap(displaced, file, asides)
        except (FileNotFoundError, FileBusyError):  # The editor is in the middle of its save.
            return False
        with suppress(OSError):
            displaced.unlink()
        return is_replaced


def _swap(new: Path, file: Path, asides: ExitStack) -> Path:
    """Put `new` in the file's place, and return where the displaced file now is."""
    if _exchange(new, file):
        return new
    aside = asides.enter_context(place_aside(file))
    displace(file, new, aside)
    return aside


def _looks_half_saved(file: Path) -> bool:
    try:
        status = file.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return not status.st_size and abs(time.time() - status.st_mtime) < 2


def _is_open_for_writing(path: Path) -> bool:
    """Return whether a program has the file open for writing, in which case Linux refuses a lease on it.

    Windows needs no check, since it refuses to replace such a file, and macOS cannot tell.
    """
    if sys.platform == "linux":
        import fcntl  # noqa: PLC0415

        with path.open("rb") as file:
            try:
                # A writer that comes during the lease raises a signal. SIGIO would end us, but SIGURG is ignored.
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except OSError as error:
                return isinstance(error, BlockingIOError)
    return False


def _exchange(first: Path, second: Path) -> bool:
    """Swap two files in one step, and return False where the system or the drive cannot."""
    if sys.platform == "win32":
        return False
    libc, one, other = ctypes.CDLL(None, use_errno=True), os.fsencode(first), os.fsencode(second)
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(_CURRENT_FOLDER, one, _CURRENT_FOLDER, other, _EXCHANGE)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(one, other, _EXCHANGE)
    else:
        return False
    if failed and ctypes.get_errno() == errno.ENOENT:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
    return not failed

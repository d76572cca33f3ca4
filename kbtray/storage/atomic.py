"""This module writes files so that a crash or a full disk cannot leave one half written."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kbtray.core.errors import StorageError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.storage.displacing import put_back
from kbtray.storage.file_swap import replace_if_unchanged

TEMPORARY_SUFFIX = ".kbtray-tmp"
_LONGEST_WRITE_SECONDS = 600


@contextmanager
def storage_errors(place: Path) -> Iterator[None]:
    """Turn an OSError into a StorageError that names this place, so that the job waits and the user is told."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(place) from error
        message = tr("Cannot write to {place}: {cause}.", place=place, cause=error.strerror or error)
        raise StorageError(message) from error


def disk_full(place: Path) -> StorageError:
    return StorageError(tr("The disk that holds {place} is full. Free some space.", place=place))


def write_atomic(path: Path, data: bytes, *, only_if: bytes | None = None) -> bool:
    """Replace the file whole. With `only_if`, leave it and return False unless it still holds those bytes."""
    path = path.resolve()  # Replacing a symbolic link itself would turn it into a plain file.
    temporary = path.with_name(f".{os.getpid()}-{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    with storage_errors(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # The file may be new, or its drive may have no modes.
                shutil.copymode(path, temporary)
            if only_if is None:
                temporary.replace(path)
            elif not replace_if_unchanged(path, temporary, only_if):
                return False
        finally:
            temporary.unlink(missing_ok=True)
    flush_folder(path.parent)
    return True


def remove_if_abandoned(temporary: Path) -> None:
    """Remove a temporary file if the process that was writing it has gone."""
    with suppress(OSError):
        if _is_abandoned(temporary):
            temporary.unlink()


def put_back_if_abandoned(aside_folder: Path) -> None:
    """Bring back the file that a killed process had moved aside."""
    with suppress(OSError):
        if _is_abandoned(aside_folder):
            put_back(aside_folder)


def _is_abandoned(leftover: Path) -> bool:
    """Return whether the process whose id starts the name has gone. Ids are reused, so an old file counts as well.

    Its age goes by ctime, since after an exchange this is the old file, with the old modification time.
    """
    with import_lock:
        import psutil  # noqa: PLC0415

    writer = leftover.name[1:].partition("-")[0]
    is_recent = time.time() - leftover.stat().st_ctime < _LONGEST_WRITE_SECONDS
    return not (is_recent and writer.isdecimal() and psutil.pid_exists(int(writer)))


def sweep(folder: Path) -> None:
    """Remove the temporary files that killed processes left in this folder and below it."""
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.endswith(TEMPORARY_SUFFIX):
                remove_if_abandoned(Path(parent, name))


def flush_folder(folder: Path) -> None:
    """Flush a folder to disk, so that a new name in it survives a power cut. Windows and some drives cannot."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

"""Writes that a crash or a full disk cannot leave half done."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kbtray.errors import StorageError
from kbtray.i18n import tr

TEMPORARY_SUFFIX = ".kbtray-tmp"


@contextmanager
def storage_errors(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise disk_full(place) from error
        message = tr("Cannot write to {place}: {cause}.", place=place, cause=error.strerror or error)
        raise StorageError(message) from error


def disk_full(place: Path) -> StorageError:
    return StorageError(tr("The disk that holds {place} is full. Free some space.", place=place))


def write_atomic(path: Path, data: bytes, *, only_if: bytes | None = None) -> bool:
    """Replace the file whole. With `only_if`, leave it and return False unless it still holds those bytes."""
    path = path.resolve()  # keep a symbolic link a link
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    with storage_errors(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # a new file, or a file system without modes
                shutil.copymode(path, temporary)
            if only_if is not None and path.read_bytes() != only_if:
                return False
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    flush_folder(path.parent)
    return True


def flush_folder(folder: Path) -> None:
    """Make a new name durable. Windows and some network drives have no way to."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

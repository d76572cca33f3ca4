"""This module reads the ZIP files in which Pocket and Omnivore send their exports."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from kbtray.capture.imports.entries import Entry, ExportFile, Skipped
from kbtray.capture.imports.formats import read_by_format
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_FILE, check_unpacked_size

_PART_OF_EXPORT = re.compile(r"(?i)(?!\._).*\.(?:csv|html?)|metadata.*\.json")


def recognises(file: ExportFile) -> bool:
    """Accept a ZIP file, unless it is inside another one: nesting would escape the limit on size."""
    return file.data.startswith(b"PK\x03\x04") and not file.is_in_archive


def read(file: ExportFile) -> Iterator[Entry]:
    for name, data in _unpack(file).items():
        for each in read_by_format(ExportFile(data, name, is_in_archive=True)):
            yield replace(each, part=name) if isinstance(each, Skipped) else each


def _unpack(file: ExportFile) -> dict[str, bytes]:
    """Return the files that hold bookmarks. Omnivore's `content/` is left out, since it holds articles."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            members = {PurePosixPath(member.filename): member for member in archive.infolist()}
            parts = [
                member
                for path, member in members.items()
                if _PART_OF_EXPORT.fullmatch(path.name) and path.parent.name != "content"
            ]
            check_unpacked_size(sum(part.file_size for part in parts), LARGEST_FILE)
            return {part.filename: archive.read(part) for part in parts}
    except KbtrayError:
        raise
    except Exception as error:  # zipfile and each of its compressors raise errors of their own.
        raise KbtrayError(tr("{file} is damaged or protected by a password.", file=file.name)) from error

"""This module reads the ZIP files in which Pocket and Omnivore send their exports."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from kbtray.capture.imports.entries import Entry, ExportFile, Skipped
from kbtray.capture.imports.formats import read_by_format
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_FILE, LARGEST_PAGE, LARGEST_UNPACKED, check_size, check_unpacked_size

_PART_OF_EXPORT = re.compile(r"(?i)(?!\._).*\.(?:csv|html?)|metadata.*\.json")
_ARTICLE_FOLDERS = ("content", "highlights")  # Omnivore's


def recognises(file: ExportFile) -> bool:
    """Accept a ZIP file, unless it is inside another one: nesting would escape the limit on size."""
    return file.data.startswith(b"PK\x03\x04") and not file.read_beside


def read(file: ExportFile) -> Iterator[Entry]:
    with _explained(file.name):
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        # Some of Windows's tools write a folder's separator as a backslash.
        members = {PurePosixPath(each.filename.replace("\\", "/")): each for each in archive.infolist()}
    articles = {path: member for path, member in members.items() if path.parent.name in _ARTICLE_FOLDERS}
    parts = [path for path in members if _PART_OF_EXPORT.fullmatch(path.name) and path not in articles]
    check_unpacked_size(sum(members[path].file_size for path in parts), LARGEST_FILE)
    check_unpacked_size(sum(member.file_size for member in articles.values()), LARGEST_UNPACKED)

    def read_beside(part: PurePosixPath, name: str) -> bytes:
        if not (member := articles.get(part.parent / name)):
            return b""
        check_size(member.file_size, LARGEST_PAGE)
        with _explained(file.name):
            return archive.read(member)

    for path in parts:
        with _explained(file.name):
            data = archive.read(members[path])
        for each in read_by_format(ExportFile(data, str(path), partial(read_beside, path))):
            yield replace(each, part=str(path)) if isinstance(each, Skipped) else each


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # zipfile and each of its compressors raise errors of their own.
        raise KbtrayError(tr("{file} is damaged or protected by a password.", file=name)) from error

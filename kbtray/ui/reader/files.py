"""This module finds and loads the files that a note refers to. Nothing remote or outside the vault is ever read."""

import posixpath
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QImageIOHandler, QImageReader

from kbtray.ui.reader.document import Link
from kbtray.vault.linked_folders import LinkedFolders

# Other formats are refused, because an SVG can refer to other files.
_PICTURE_FORMATS = (b"png", b"jpg", b"jpeg", b"gif", b"webp", b"bmp")
_MOST_PIXEL_ROWS = 12_000


class NoteFiles:
    """NoteFiles looks at the disk for one note, so the GUI thread must not use it.

    `resolve` is given the name in a `[[link]]` and the note's path, and returns a path in the vault or None.
    """

    def __init__(self, root: Path, note_path: str, resolve: Callable[[str, str], str | None]) -> None:
        self.note_path = note_path
        self._root = root
        self._resolve = resolve
        self._picture_paths: dict[Link, str | None] = {}

    def path_of(self, link: Link) -> str | None:
        """Return the path of the file in the vault that a link leads to, or None if there is none."""
        name = link.target.partition("#")[0]
        if link.kind != "name":
            if re.match(r"[a-zA-Z][\w+.-]*:|//|\\", name := unquote(name)):
                return None
            path = posixpath.normpath(posixpath.join(posixpath.dirname(self.note_path), name))
            if self._is_in_vault(path):
                return path
        found = self._resolve(name, self.note_path) if name.isprintable() else None
        return found if found and self._is_in_vault(found) else None

    def picture_size(self, link: Link) -> QSize | None:
        """Return the size of a picture, which is much quicker than reading it, or None if there is none to show."""
        return _upright(reader.size(), reader) if (reader := self._picture_reader(link)) else None

    def picture(self, link: Link, most_width: int) -> QImage | None:
        """Return a picture, scaled down to this many pixels across, or None if there is none to show."""
        if not (reader := self._picture_reader(link)):
            return None
        stored, most = reader.size(), _upright(QSize(most_width, _MOST_PIXEL_ROWS), reader)
        if stored.boundedTo(most) != stored:
            reader.setScaledSize(
                stored.scaled(most, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
            )
        return None if (image := reader.read()).isNull() else image

    def _picture_reader(self, link: Link) -> QImageReader | None:
        if link not in self._picture_paths:  # Finding a file by its name alone may mean walking the vault.
            self._picture_paths[link] = self.path_of(link)
        if not (path := self._picture_paths[link]):
            return None
        reader = QImageReader(str(self._root / path))
        reader.setDecideFormatFromContent(True)
        reader.setAutoTransform(True)
        return reader if reader.format().data() in _PICTURE_FORMATS and not reader.size().isEmpty() else None

    @cached_property
    def _folders(self) -> LinkedFolders:
        return LinkedFolders(self._root)

    def _is_in_vault(self, path: str) -> bool:
        try:
            file = self._root / path
            return self._folders.path_of(file) is not None and file.is_file()
        except (OSError, ValueError):
            return False


def _upright(size: QSize, reader: QImageReader) -> QSize:
    """Swap a size's sides if the picture is stored on its side, as a photograph may be."""
    is_turned = reader.transformation() & QImageIOHandler.Transformation.TransformationRotate90
    return size.transposed() if is_turned else size

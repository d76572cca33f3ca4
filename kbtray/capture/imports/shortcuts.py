"""This module reads the file that Windows or Linux makes of a dragged link. Its name is the page's title."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from kbtray.capture.imports.entries import Entry, ExportFile, entry

# Windows's .url files and Linux's .desktop files have this section, though not always first.
_SECTION = re.compile(r"(?im)^\[(?:InternetShortcut|Desktop Entry)\]")
_ADDRESS = re.compile(r"(?im)^URL *=(.*)")


def recognises(file: ExportFile) -> bool:
    return bool(_SECTION.search(file.text))


def read(file: ExportFile) -> Iterator[Entry]:
    for section in _SECTION.split(file.text)[1:]:
        address = _ADDRESS.search(section)
        yield entry(address[1] if address else "", title=PurePath(file.name).stem)

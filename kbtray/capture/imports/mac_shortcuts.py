"""This module reads the .webloc file that macOS makes of a dragged link. The file's name is the page's title."""

import plistlib
from collections.abc import Iterator
from pathlib import PurePath

from kbtray.capture.files.readers.reading import damage_error
from kbtray.capture.imports.entries import Entry, ExportFile, entry


def recognises(file: ExportFile) -> bool:
    return file.suffix == ".webloc"


def read(file: ExportFile) -> Iterator[Entry]:
    try:
        address = str(plistlib.loads(file.data)["URL"])
    except Exception as error:  # plistlib and its XML parser raise errors of many kinds.
        raise damage_error(".webloc") from error
    yield entry(address, title=PurePath(file.name).stem)

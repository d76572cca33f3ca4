"""The file that a desktop makes when a link is dragged out of a browser. Its name is the page's title."""

import plistlib
import re
from collections.abc import Iterator
from pathlib import PurePath

from kbtray.capture.imports.entries import Entry, entry
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

# Windows's .url files and Linux's .desktop files have this section, though not always first.
SECTION = re.compile(r"(?im)^\[(?:InternetShortcut|Desktop Entry)\]")
_ADDRESS = re.compile(r"(?im)^URL *=(.*)")


def read_shortcut(text: str, name: str) -> Iterator[Entry]:
    for section in SECTION.split(text)[1:]:
        address = _ADDRESS.search(section)
        yield entry(address[1] if address else "", title=PurePath(name).stem)


def read_mac_shortcut(data: bytes, name: str) -> Iterator[Entry]:
    try:
        address = str(plistlib.loads(data)["URL"])
    except Exception as error:  # plistlib and its XML parser have their own ways to say so
        raise KbtrayError(
            tr("This file is damaged, or is not really a {suffix} file.", suffix=".webloc")
        ) from error
    yield entry(address, title=PurePath(name).stem)

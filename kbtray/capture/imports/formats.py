"""This module lists the formats that can be imported, and hands each file to the one that recognises it.

To add a format, write a module with `recognises(file)` and `read(file)`, as `omnivore.py` is, and give it a line in
`import_formats`. The help, the file dialog and the error for an unknown file are made from that list. They import
this module at start-up, so it only names the readers.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock, load

if TYPE_CHECKING:
    from kbtray.capture.imports.entries import Entry, ExportFile


class ImportFormat(NamedTuple):
    """An ImportFormat declares one kind of file that `kbtray import` reads."""

    reader: str  # the name of its module in this package
    suffixes: str  # for the file dialog, with spaces between them
    name: str = ""  # what the help calls it, if it is worth listing there


def import_formats() -> list[ImportFormat]:
    """Return the formats in the order in which they are offered a file. Put a stricter one before a looser one."""
    return [
        ImportFormat("archives", ".zip"),
        ImportFormat("mac_shortcuts", ".webloc"),
        ImportFormat("kindle", ".txt", "Kindle (My Clippings.txt)"),
        ImportFormat("bookmarks", ".html .htm", tr("browser and Cubox bookmarks (HTML)")),
        ImportFormat("karakeep", ".json", "Karakeep (JSON)"),
        ImportFormat("omnivore", ".json", "Omnivore (ZIP, JSON)"),
        ImportFormat("shortcuts", ".url"),
        ImportFormat("readwise", ".csv", "Readwise (CSV)"),
        ImportFormat("tables", ".csv .tsv", tr("Pocket, Instapaper and Raindrop (CSV)")),
        ImportFormat("link_lists", ".txt .md", tr("lists of links")),
    ]


def format_names() -> list[str]:
    """Return what the formats are called in the user's language. A name may contain commas."""
    return [each.name for each in import_formats() if each.name]


def file_suffixes() -> list[str]:
    """Return each suffix that a file dialog should offer, with its dot."""
    return sorted({suffix for each in import_formats() for suffix in each.suffixes.split()})


def read_export(data: bytes, name: str) -> list["Entry"]:
    """Return the entries of an export in any known format. Raise KbtrayError if none of them can be saved."""
    with import_lock:  # This brings in the vault and the HTTP client.
        from kbtray.capture.imports.entries import ExportFile, Skipped  # noqa: PLC0415

    entries = list(read_by_format(ExportFile(data, name)))
    if all(isinstance(each, Skipped) for each in entries):
        names = tr("; ").join(format_names())
        message = tr(
            "No links or highlights were found in {file}. kbtray reads: {names}.", file=name, names=names
        )
        raise KbtrayError(message)
    return entries


def read_by_format(file: "ExportFile") -> Iterable["Entry"]:
    """Yield the entries that the first format to recognise the file finds in it."""
    for each in import_formats():
        reader = load(f"{__package__}.{each.reader}")
        if reader.recognises(file):
            yield from reader.read(file)
            return

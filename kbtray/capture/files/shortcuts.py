"""This module finds the link in a shortcut, the file that a desktop makes of a link dragged out of a browser."""

from pathlib import PurePath

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.capture.imports.formats import read_by_format
from kbtray.core.loading import import_lock

_SUFFIXES = (".url", ".webloc", ".desktop")


def link_in(data: bytes, name: str, common: Capture) -> Capture | None:
    """Return the capture of a shortcut's link, or None for any other file and for a shortcut to anything else.

    The link is trusted as far as the way in which the file came.
    """
    if PurePath(name).suffix.lower() not in _SUFFIXES:
        return None
    with import_lock:  # It loads the parser of dates, which no other file needs.
        from kbtray.capture.imports.entries import ExportFile  # noqa: PLC0415

    links = [
        each for each in read_by_format(ExportFile(data, name)) if isinstance(each, Capture) and each.url
    ]
    return (
        replace(common, url=links[0].url, title=common.title or links[0].title) if len(links) == 1 else None
    )

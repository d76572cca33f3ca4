"""This module sets how large a capture may be."""

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

MEGABYTE = 1_000_000
LARGEST_PAGE = 20 * MEGABYTE  # This counts after decompression, and also limits the text of any file.
LARGEST_DRAWN_PAGE = 24 * MEGABYTE  # A browser adds to a page as it draws it.
LARGEST_FILE = 100 * MEGABYTE
LARGEST_UNPACKED = 500 * MEGABYTE  # what an Office file may unpack to
MOST_IMAGES = 500
MOST_PIXELS = 100_000_000


class LimitError(KbtrayError):
    """Something is larger than kbtray accepts. It is not tried again, since it would meet the same limit."""


def check_size(size: int, most: int) -> None:
    if size > most:
        raise LimitError(tr("This is larger than the limit of {size} MB.", size=most // MEGABYTE))


def check_unpacked_size(size: int, most: int) -> None:
    if size > most:
        raise LimitError(tr("This file unpacks to more than the limit of {size} MB.", size=most // MEGABYTE))

"""This module tells what kind of picture some bytes are, without decoding them."""

import io
import re
from pathlib import Path

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import MOST_PIXELS, LimitError
from kbtray.core.loading import import_lock

_SIGNATURES = {
    ".png": rb"\x89PNG\r\n",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".webp": rb"RIFF....WEBP",
    ".avif": rb"....ftypavi[fs]",
    ".bmp": rb"BM....\x00{4}",
    ".tiff": rb"II\*\x00|MM\x00\*",
    ".ico": rb"\x00\x00\x01\x00[^\x00]\x00",
    ".svg": rb"(?:\xef\xbb\xbf)?\s*+(?:(?><\?.*?\?>|<!--.*?-->|<!DOCTYPE svg(?:[^>\[]|\[.*?\])*>)\s*+)*+<svg[\s>]",
}
SUFFIXES = (*_SIGNATURES, ".jpeg", ".tif")


def sniff(data: bytes) -> str:
    """Return the suffix that the picture should have, or nothing if it is not a picture."""
    matches = (suffix for suffix, mark in _SIGNATURES.items() if re.match(mark, data[:4096], re.DOTALL))
    return next(matches, "")


def check(data: bytes) -> str:
    """Return the picture's suffix, and refuse what is no picture or is too large to show."""
    with import_lock:
        from PIL import Image  # noqa: PLC0415
    Image.MAX_IMAGE_PIXELS = None  # The limit below has the clearer message.
    if not (suffix := sniff(data)):
        raise _not_a_picture()
    if suffix != ".svg":
        try:
            with Image.open(io.BytesIO(data)) as image:
                pixels = image.width * image.height
        except (OSError, ValueError) as error:
            raise _not_a_picture() from error
        if pixels > MOST_PIXELS:
            raise LimitError(
                tr("The image is larger than the limit of {count} megapixels.", count=MOST_PIXELS // 10**6)
            )
    return suffix


def size_of(path: Path) -> tuple[int, int]:
    """Return a picture's width and height, or zeros if it is missing, damaged, too large or not made of pixels."""
    with import_lock:
        from PIL import Image  # noqa: PLC0415
    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(path) as image:
            return image.size if image.width * image.height <= MOST_PIXELS else (0, 0)
    except (OSError, ValueError):
        return 0, 0


def _not_a_picture() -> KbtrayError:
    return KbtrayError(tr("The image is damaged, or is not an image."))

"""This module reads the clipboard formats that programs offer on X11 and Wayland alike."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from kbtray.ui.desktop.clipboard.base import Clip, format_bytes, local_files, secret_error, to_png

SECRET_MARKER = "x-kde-passwordManagerHint"
UTF8_TEXT = "text/plain;charset=utf-8"
TEXT_FORMATS = ("UTF8_STRING", UTF8_TEXT, "text/plain", "STRING")
_OTHER_IMAGES = ("image/jpeg", "image/webp", "image/bmp", "image/gif", "image/tiff")


def decode_text(content: bytes, name: str) -> str:
    return content.decode("latin-1" if name == "STRING" else "utf-8", errors="replace")


def read_clip(offered: Collection[str], fetch: Callable[[str], bytes]) -> Clip:
    """Make a Clip of the formats on offer. Nothing is fetched if a password manager has marked the entry."""
    if SECRET_MARKER in offered:
        raise secret_error()

    def content(name: str) -> bytes:
        return fetch(name) if name in offered else b""

    # Qt knows the encodings that browsers use for HTML, and the syntax of a file list.
    mime = QMimeData()
    for name in ("text/html", "text/uri-list"):
        mime.setData(name, content(name))
    image = content("image/png")
    if not image and (other := next((name for name in _OTHER_IMAGES if name in offered), None)):
        image = to_png(QImage.fromData(fetch(other)))
    chromium_page = content("chromium/x-source-url").decode(errors="replace")
    firefox_page = content("text/x-moz-url-priv").decode("utf-16", errors="replace")
    plain = next((name for name in TEXT_FORMATS if name in offered), None)
    return Clip(
        text=decode_text(fetch(plain), plain).rstrip("\0") if plain else "",
        html=mime.html(),
        source_url=(chromium_page or firefox_page).strip("\0\r\n"),
        image_png=image,
        files=local_files(mime),
    )


def read_through_qt() -> Clip:
    mime = QGuiApplication.clipboard().mimeData()
    return read_clip(mime.formats(), lambda name: format_bytes(mime, name)) if mime else Clip()

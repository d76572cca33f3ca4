"""This module tells whether what a server has sent is a web page or a file."""

import mimetypes
import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from kbtray.capture.files import readers
from kbtray.core.addresses import host_of
from kbtray.core.limits import LARGEST_FILE, LARGEST_PAGE

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "application/xml", "text/xml")
_OFFICE = "application/vnd.openxmlformats-officedocument"
# Python knows these types only where the system lists them.
_SUFFIXES = {
    "application/epub+zip": ".epub",
    "application/x-ipynb+json": ".ipynb",
    "application/x-mimearchive": ".mhtml",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}
_STARTS_AS_HTML = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml.*?>\s*)?<(?:!doctype html|html|head|body|meta)\b"
)


def file_name_of(url: str, content_type: str, body: bytes, suggested: str = "") -> str:
    """Return the name under which to save a download, or nothing for a web page or an empty answer."""
    media_type = _media_type(content_type)
    name = suggested.replace("\\", "/") or unquote(urlsplit(url).path)
    name = PurePosixPath(name).name or host_of(url)
    by_content = readers.suffix_of("", body)
    looks_like_html = media_type in _VAGUE_TYPES and _STARTS_AS_HTML.match(body[:2000])
    is_html = media_type in _HTML_TYPES or looks_like_html
    if (is_html and not by_content) or not body:
        return ""
    suffix = PurePosixPath(name).suffix.lower()
    if readers.can_read(suffix) and (not by_content or mimetypes.guess_type(name)[0] == media_type):
        return name
    by_type = "" if media_type == "application/octet-stream" else mimetypes.guess_extension(media_type)
    wanted = by_content or _SUFFIXES.get(media_type) or by_type
    return name if not wanted or suffix == wanted else f"{name}{wanted}"


def size_limit(content_type: str) -> int:
    return LARGEST_PAGE if _media_type(content_type) in _HTML_TYPES else LARGEST_FILE


def _media_type(header: str) -> str:
    return header.partition(";")[0].strip().lower()

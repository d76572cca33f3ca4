"""This module turns bytes into text. Valid UTF-8 is always read as UTF-8, and chardet names any other encoding."""

import re

from kbtray.core.loading import import_lock

# Shift_JIS goes by the name of its Windows superset, cp932. chardet reads Big5 with the Hong Kong additions.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp1252"),
)
# This is the middle of a run of ASCII, taken in pairs of bytes so that UTF-16 stays in step without it.
_PLAIN_STRETCH = re.compile(rb"(?<=[\t-~]{4})(?:[\t-~]{2}){1,500}(?=[\t-~]{4})")


def decode(data: bytes) -> tuple[str, str]:
    """Return the text without its byte order mark, and the encoding that it was in.

    Nearly every note is UTF-8, which is tried first. chardet would take over 20 times as long, and hold 30 MB of
    models.
    """
    if _is_utf8(data):
        return data.decode("utf-8-sig"), "utf-8"
    with import_lock:
        import chardet  # noqa: PLC0415

    # WORKAROUND: chardet scores only the first 16 kB, so it is shown the parts in which encodings differ.
    sample = _PLAIN_STRETCH.sub(b"", data)
    found = chardet.detect(
        sample,
        max_bytes=len(sample),
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    encoding = found["encoding"] or "utf-8"
    return data.decode(encoding, errors="replace"), encoding


def decode_page(page: bytes, content_type: str) -> str:
    """Read HTML as a browser does, except that UTF-8 overrules a label left from an older encoding."""
    with import_lock:
        from w3lib.encoding import html_to_unicode  # noqa: PLC0415

    # ASCII bytes prove nothing, since ISO-2022-JP is made of them.
    label = "text/html; charset=utf-8" if not page.isascii() and _is_utf8(page) else content_type
    return html_to_unicode(label, page)[1]


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True

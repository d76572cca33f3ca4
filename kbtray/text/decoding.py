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
# Text in another encoding, read as UTF-8, has well over this share of broken characters among those beyond ASCII.
_MOST_STRAYS = 0.2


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
    """Read HTML as a browser does, except that the bytes overrule a label left from another encoding."""
    # ASCII bytes prove nothing, since ISO-2022-JP is made of them.
    if not page.isascii() and _is_mostly_utf8(page, text := page.decode("utf-8-sig", errors="replace")):
        return text
    with import_lock:
        from w3lib.encoding import html_to_unicode  # noqa: PLC0415

    encoding, text = html_to_unicode(content_type, page)
    # UTF-8 is also what a page without a label is taken for.
    return decode(page)[0] if encoding in ("utf8", "utf-8") and not page.isascii() else text


def _is_mostly_utf8(data: bytes, text: str) -> bool:
    """Tell whether `text` is the right reading of `data`. A summary cut inside a character leaves a few stray bytes."""
    if "\ufffd" not in text:
        return True
    strays = text.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return strays <= _MOST_STRAYS * beyond_ascii


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True

"""Bytes to text, for files that carry no label."""


def decode(data: bytes) -> tuple[str, str]:
    """The text without its byte order mark, and the encoding that it was in."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "gb18030"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"

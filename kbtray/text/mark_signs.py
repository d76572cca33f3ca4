"""This module tells the `==` of a highlight from that of a comparison, an address or base64."""

import re

SIGNS = re.compile("=+")
_SEVERAL_SIGNS = re.compile("==+")
_EMPTY_LINE = re.compile(r"\n\r?\n")
_ADDRESS_BEFORE = re.compile(r"://(?:(?![<>\"`*|()\[\]])[!-~])*+\Z")
_ADDRESS_GOES_ON = re.compile(r"[A-Za-z0-9&#%/]")
# Padded base64 has two characters more than a multiple of four, and only four letters can be the last.
_BASE64_BEFORE = re.compile(
    r"(?<![A-Za-z0-9+/])(?=.[a-z]*+[A-Z0-9])(?:[A-Za-z0-9+/]{4})*+[A-Za-z0-9+/][AQgw]\Z"
)
_LONGEST_ADDRESS = 300


def roles_of(signs: re.Match[str]) -> tuple[bool, bool]:
    """Return whether a run of equals signs can open a highlight, and whether it can close one."""
    text, (start, end) = signs.string, signs.span()
    if end - start != 2:
        return False, False
    after = text[end : min(end + 2, signs.endpos)]
    can_open = bool(after[:1].strip()) and after != "^["
    can_close = bool(text[start - 1 : start].strip())
    if can_close and text[start - 1].isascii():
        word = text[max(start - _LONGEST_ADDRESS, 0) : start].rsplit(maxsplit=1)[-1]
        if _ADDRESS_BEFORE.search(word):
            return False, not _ADDRESS_GOES_ON.match(after)
        if can_open and not after[0].isalnum() and _BASE64_BEFORE.search(word):
            return False, True
    return can_open, can_close


def without_openers(text: str) -> str:
    """Escape each `==` that could open a highlight, so that a page's text is never taken for the user's marks."""
    followed = f"{text}*"  # Markup may come next.
    return _SEVERAL_SIGNS.sub(lambda signs: "\\==" if roles_of(signs)[0] else signs[0], followed)[:-1]


def may_have_marks(markdown: str) -> bool:
    """Return whether a `==` could open a highlight and a later one in its paragraph close it. This needs no parser."""
    opened = None
    for signs in _SEVERAL_SIGNS.finditer(markdown):
        if markdown[signs.start() - 1 : signs.start()] == "\\" and len(signs[0]) == 3:
            signs = SIGNS.match(markdown, signs.start() + 1) or signs  # The first one is escaped.
        can_open, can_close = roles_of(signs)
        if can_close and opened is not None:
            if not _EMPTY_LINE.search(markdown, opened, signs.start()):
                return True
            opened = None
        if can_open:
            opened = signs.end()
    return False

"""This module knows what a font says about its text: that it is code, or that its letters stand for symbols."""

import re

from mammoth.docx.dingbats import dingbats

_MONOSPACE = re.compile(
    r"(?i)courier|consolas|menlo|monaco|mono(?![a-z])|monospace|\bcode\b|cascadia|inconsolata|iosevka"
    r"|lucida (?:console|sans typewriter)|fixedsys|^hack$"
)
_SYMBOL_FONTS = frozenset(font for font, _ in dingbats)
# Office stores a symbol font's character either as it is, or moved up to here.
_PRIVATE_AREA = 0xF000


def is_monospace(font: str) -> bool:
    return bool(font and _MONOSPACE.search(font))


def as_unicode(text: str, font: str) -> str:
    """Return the characters that a text shows, which in Symbol or Wingdings are not the ones that it holds."""
    if font not in _SYMBOL_FONTS:
        return text
    codes = (code - _PRIVATE_AREA if 0 <= code - _PRIVATE_AREA < 256 else code for code in map(ord, text))
    return "".join(chr(dingbats.get((font, code), code)) for code in codes)

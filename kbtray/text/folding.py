"""This module normalises text: it folds text for comparing, and removes the characters that should not be shown."""

import functools
import re
import unicodedata
from collections.abc import Callable

from kbtray.core.loading import import_lock

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Chinese, Japanese and Korean are indexed character by character, since spaces do not mark out their words.
UNSPACED = f"{HAN}\u3040-\u30ff\uac00-\ud7af"
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# OpenCC leaves these variants alone, because each is also a simplified character in a few words.
_VARIANTS = dict(zip("著妳牠甦瞭藉衞’‘", "着你它苏了借卫''", strict=True))
# Unicode does not take these letters apart, as it does those with an accent.
_VARIANTS |= dict(zip("øłđðħıŧё\u2010", "olddhitе-", strict=True))
_MARKED_LETTER = re.compile("([a-zα-ω])[\u0300-\u036f]+")
_SPACES = re.compile(" {2,}")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_LIGATURES = re.compile("[\ufb00-\ufb06]")


@functools.cache
def _simplifier() -> Callable[[str], str]:
    with import_lock:
        from opencc import OpenCC  # noqa: PLC0415

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


class _Folds(dict[int, str]):
    """This table for `str.translate` works out each character's folded form when it is first met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = " " if character.isspace() else unicodedata.normalize("NFKC", character).lower()
        if re.fullmatch(f"[{HAN}]", folded):
            folded = _simplifier()(folded)
        elif marked := _MARKED_LETTER.fullmatch(unicodedata.normalize("NFD", folded)):
            folded = marked[1]
        folded = _VARIANTS.get(folded, folded)
        self[code] = fold(folded) if len(folded) == 1 and folded != character else character
        return self[code]


_folds = _Folds()


def fold(text: str) -> str:
    """Return the text in lower case, half width and simplified Chinese, without accents, and with only plain spaces.

    Each character gives exactly one, so an offset into the result is also an offset into the original.
    """
    return text.translate(_folds)


def single_spaced(folded: str) -> str:
    return _SPACES.sub(" ", folded) if "  " in folded else folded


def printable(text: str) -> str:
    """Return the text without the control characters that a terminal, a database or a parser would act on."""
    return _CONTROLS.sub("", text)


def as_seen(text: str) -> str:
    """Return printable text without zero-width marks, and with its accents joined and its ligatures split."""
    shown = unicodedata.normalize("NFC", _INVISIBLE.sub("", printable(text)))
    return _LIGATURES.sub(lambda match: unicodedata.normalize("NFKC", match[0]), shown)


def one_line(text: str) -> str:
    """Return printable text with each run of white space as one space, and none at its ends."""
    return " ".join(printable(text).split())

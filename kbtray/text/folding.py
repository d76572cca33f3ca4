"""The form in which text is compared."""

import re
import unicodedata

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Scripts that put no spaces between words.
UNSPACED = f"{HAN}\u3040-\u30ff\uac00-\ud7af"
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = unicodedata.normalize("NFKC", character).lower()
        self[code] = " " if character.isspace() else folded if len(folded) == 1 else character
        return self[code]


_folds = _Folds()


def fold(text: str) -> str:
    """Lower case and half width, one character for one, so that offsets hold in the original."""
    return text.translate(_folds)


def printable(text: str) -> str:
    """Without the control characters that a terminal, a database or a parser would act on."""
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())

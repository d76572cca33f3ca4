"""This module gives each title a form by which titles sort as in a dictionary, with Chinese by its pinyin."""

import functools
import re
from array import array

from kbtray.text import pinyin
from kbtray.text.folding import fold

_ENOUGH_CHARACTERS = 80
_DIGITS = 8
_PIECE = re.compile(r"(?P<number>[0-9]+)|(?P<chinese>[\u3400-\u9fff])|[^\W\d_\u3400-\u9fff]+")


def sorting_form(title: str) -> str:
    """Return the title's words in plain letters, without punctuation. Numbers are padded, so that 2 precedes 10."""
    words = []
    for piece in _PIECE.finditer(fold(title[:_ENOUGH_CHARACTERS])):
        if piece["number"]:
            words.append(piece[0].zfill(_DIGITS))
        elif piece["chinese"]:
            syllables, places = _commonest_readings()
            # The character follows its syllable, so that titles which start with the same one stay together.
            words.append(f"{syllables[places[ord(piece[0])]]} {piece[0]}".lstrip())
        else:
            words.append(piece[0])
    return " ".join(words)


@functools.cache
def _commonest_readings() -> tuple[list[str], "array[int]"]:
    """Return the syllables, and for each character's code the place of its syllable. A dictionary would take 2 MB."""
    known, places = {"": 0}, array("H", [0]) * (1 << 16)
    for code, sounds in pinyin.readings():
        places[code] = known.setdefault(sounds[0], len(known))
    return list(map(fold, known)), places

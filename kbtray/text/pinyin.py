"""This module finds Chinese text by the pinyin that the user types.

A character may have several readings, so a title has too many spellings to index. The query is matched against the
characters themselves instead, which NumPy holds as an array of UTF-16 codes.
"""

import functools
import importlib.util
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CODES = 1 << 16
_READINGS = 3  # A character's readings are listed commonest first, and later ones are archaic.
_LONGEST_SYLLABLE = 6
_LONGEST_QUERY = 80
_ENTRY = re.compile(r'"(\d+)": "([^"]+)"')

Codes = NDArray[Any]


def to_codes(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-16-le"), np.uint16)


def from_codes(codes: Codes) -> str:
    return codes.tobytes().decode("utf-16-le")


def could_be_pinyin(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_QUERY and re.fullmatch("[a-z]+(?:'[a-z]+)*", word) is not None


def can_be_read(word: str) -> bool:
    """Return whether the word may be initials, or syllables of which the last is half typed. Most English is not."""
    if not re.search("[iuv]", word):
        return True
    syllables, reached = _characters_by_syllable(), {0}
    for used in range(len(word)):
        if used in reached:
            rest = word[used:]
            if len(rest) <= _LONGEST_SYLLABLE and any(each.startswith(rest) for each in syllables):
                return True
            ends = (used + size for size in range(1, _LONGEST_SYLLABLE + 1) if rest[:size] in syllables)
            reached |= {end + word.startswith("'", end) for end in ends}
    return False


def find_runs(word: str, codes: Codes) -> Iterator[tuple[Codes, int]]:
    """Yield the runs of characters that read as `word`, in full or by initials, as their starts and their length.

    `codes` must end with a character that has no reading.
    """
    for sounds in (_in_full, _by_initials):
        # `reached[used][length]` has the starts of the runs of that length which the first `used` letters spell.
        reached: list[dict[int, Codes | None]] = [{0: None}, *({} for _ in word)]
        for used in range(len(word)):
            if not reached[used]:
                continue
            for letters, reads_so in sounds(word, used):
                for length, starts in reached[used].items():
                    if starts is None:  # No letter is used yet, so a run may start anywhere.
                        found = np.flatnonzero(reads_so.take(codes))
                    else:
                        found = starts[reads_so[codes[starts + length]]]
                    if len(found):
                        target = reached[used + letters + word.startswith("'", used + letters)]
                        known = target.get(length + 1)
                        target[length + 1] = found if known is None else np.union1d(known, found)
        yield from ((starts, length) for length, starts in reached[-1].items() if starts is not None)


def places_that_sound_like(run: str) -> Codes:
    """Return a table with, for each character's code, a bit for each place in the run whose sound it can have.

    The run has at most 16 characters. Tones are ignored.
    """
    table, (known, codes, ends) = np.zeros(_CODES, np.uint16), _syllables_in_a_row()
    for place, code in enumerate(to_codes(run)):
        for syllable in np.searchsorted(ends, np.flatnonzero(codes == code), "right"):
            table[known[syllable]] |= 1 << place
    return table


def load() -> None:
    """Load the readings now, so that the first query need not wait for them."""
    _characters_by_syllable()


def _in_full(word: str, used: int) -> Iterator[tuple[int, Codes]]:
    """Yield each syllable that may follow the `used` letters, as its length and a table of its characters."""
    rest = word[used:]
    for letters in range(1, min(_LONGEST_SYLLABLE, len(rest)) + 1):
        if used and letters == len(rest):
            yield letters, _reading(lambda syllable: syllable.startswith(rest))  # It may be half typed.
        elif rest[:letters] in _characters_by_syllable():
            yield letters, _reading(rest[:letters].__eq__)


def _by_initials(word: str, used: int) -> Iterator[tuple[int, Codes]]:
    """Yield each initial that may follow the `used` letters, as its length and a table of its characters."""
    for initial in {word[used], *re.findall("^[zcs]h", word[used:])} - {word}:
        yield len(initial), _starting_with(initial)


@functools.lru_cache(maxsize=32)
def _starting_with(initial: str) -> Codes:
    return _reading(lambda syllable: syllable.startswith(initial))


def _reading(is_wanted: Callable[[str], bool]) -> Codes:
    """Return a table that says, for each character's code, whether the character has a wanted reading."""
    table, known = np.zeros(_CODES, bool), _characters_by_syllable()
    for syllable in filter(is_wanted, known):
        table[known[syllable]] = True
    return table


def readings() -> Iterator[tuple[int, list[str]]]:
    """Yield each character's code with its readings, which have tone marks and come commonest first.

    It reads pypinyin's data file itself, since importing pypinyin would load its phrases too, which take 50 MB.
    """
    package = importlib.util.find_spec("pypinyin")
    assert package and package.origin
    for entry in _ENTRY.finditer(Path(package.origin).with_name("pinyin_dict.json").read_text("utf-8")):
        if (code := int(entry[1])) < _CODES:
            yield code, entry[2].split(",")[:_READINGS]


@functools.cache
def _syllables_in_a_row() -> tuple[list[Codes], Codes, Codes]:
    """Return each syllable's characters, all of those in one array, and the offset at which each syllable's end."""
    known = list(_characters_by_syllable().values())
    return known, np.concatenate(known), np.cumsum(list(map(len, known)))


@functools.cache
def _characters_by_syllable() -> dict[str, Codes]:
    """Return the codes of the characters that each syllable can stand for, without tones."""
    marked = defaultdict(list)
    for code, sounds in readings():
        for reading in sounds:
            marked[reading].append(code)
    plain: dict[str, list[int]] = defaultdict(list)
    for reading, codes in marked.items():
        letters = unicodedata.normalize("NFD", reading)
        for typed in {letters, letters.replace("u\u0308", "v")}:
            plain[re.sub("[^a-z]", "", typed)] += codes
    # Grunts such as "n" and "m" would let English words pass for pinyin.
    syllables = filter(re.compile("[aeiouv]").search, plain)
    return {syllable: np.array(plain[syllable], np.uint16) for syllable in syllables}

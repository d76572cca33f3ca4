"""This module finds the stems of English words and the parts of identifiers, so that any form finds the others."""

import functools
import importlib.util
import re
from pathlib import Path
from typing import NamedTuple

from Stemmer import Stemmer

from kbtray.core.paths import RESOURCES
from kbtray.text.folding import fold

_PARTS = re.compile(r"[^\W_]+")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
_PLURAL_ACRONYM = re.compile("[A-Z]{2,}s")
# Folding keeps a text's length, so it cannot spell these out.
_TWO_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"})
_stemmer = Stemmer("english", 0)


class Name(NamedTuple):
    """A Name is a word, or an identifier such as `snake_case`, `camelCase`, `C++` or `v1.2.3`, ready for indexing."""

    written: str  # folded
    whole: str  # the stem of the whole name
    parts: tuple[str, ...]  # the stems of its parts, if it has several or ends in a sign
    terms: tuple[str, ...]  # what a note is indexed under


@functools.lru_cache(maxsize=4096)
def analyse(written: str) -> Name:
    folded = fold(written)
    words = _PARTS.findall(fold(_HUMPS.sub(" ", written)))
    whole = stem(folded[:-1] if _PLURAL_ACRONYM.fullmatch(written) else folded)
    parts = () if words == [folded] else tuple(map(stem, words))
    # A word is kept as spelled too, so that it can be completed while it is typed.
    terms = (*dict.fromkeys([whole, folded]), *parts)
    # So is each word between a name's signs, such as `arraylist` in `java.util.ArrayList`.
    between = (form for word in _PARTS.findall(folded) if parts for form in (stem(word), word))
    return Name(
        folded, whole, parts, (*terms, *(form for form in dict.fromkeys(between) if form not in terms))
    )


def stem(folded: str) -> str:
    """Return the stem of an English word, with irregular forms resolved. Any other word is not shortened."""
    if not folded.isascii():
        folded = folded.translate(_TWO_LETTERS)
    if not (folded.isascii() and folded.isalpha()):
        return folded
    return str(_stemmer.stemWord(_irregular_forms().get(folded, [folded])[0]))


def spellings(folded: str) -> list[str]:
    """Return strings to highlight, at least one of which occurs in each inflection of the word."""
    root = stem(folded)
    while not folded.startswith(root):
        root = root[:-1]
    forms = [folded, *_irregular_forms().get(folded, [])]
    return list(dict.fromkeys([*forms, root] if len(root) > 2 else forms))


@functools.lru_cache(maxsize=256)
def is_in_dictionary(folded: str) -> bool:
    """Return whether this is a correctly spelled English word.

    It reads symspellpy's list of words itself and keeps none of it, since loading that library's tables takes seconds.
    """
    return f"\n{folded} ".encode() in _dictionary_file().read_bytes()


@functools.cache
def _dictionary_file() -> Path:
    package = importlib.util.find_spec("symspellpy")
    assert package and package.origin
    return Path(package.origin).with_name("frequency_dictionary_en_82_765.txt")


@functools.cache
def _irregular_forms() -> dict[str, list[str]]:
    lines = (RESOURCES / "irregular_forms.txt").read_text("utf-8").splitlines()
    return {form: line.split() for line in lines if not line.startswith("#") for form in line.split()}

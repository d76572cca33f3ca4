"""This module tells the codes that a machine draws at random from the words that people write."""

import re

_RUN = re.compile("[A-Za-z0-9]+")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_HEXADECIMAL = re.compile("[0-9a-f]{8,}", re.IGNORECASE)
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VOWEL = re.compile("[aeiouy]")
_UNSPEAKABLE = re.compile("[^aeiouy]{5}|q[^uil]|[jvz][^aeiouyh]|^x[^aeiuym]|[^aeiounl][jxz]")
_ABBREVIATIONS = {"id", "html", "http", "https", "xml", "css", "pdf", "rgb"}
_SHORT_WORDS = {"to", "by", "of", "is", "in", "on", "at", "as"} | _ABBREVIATIONS
_SHORTEST_RUN = 5


def words_of(text: str) -> list[str]:
    """Split at punctuation, digits and capitals, and return the words in lower case."""
    return [word.lower() for word in _WORD.findall(text)]


def random_length(text: str) -> int:
    """Count the characters that look drawn at random. Words, camelCase names and plain numbers count for none."""
    rest, uuids = _UUID.subn("-", text)
    return 32 * uuids + sum(len(run) for run in _RUN.findall(rest) if _is_random(run))


def is_speakable(word: str) -> bool:
    """Return whether a word in lower case could be English or pinyin."""
    if word in _SHORT_WORDS:
        return True
    return len(word) >= 3 and bool(_VOWEL.search(word)) and not _UNSPEAKABLE.search(word)


def _is_random(run: str) -> bool:
    if len(run) < _SHORTEST_RUN or run.isdigit():
        return False
    if _HEXADECIMAL.fullmatch(run):
        return True
    if run.isalpha() and (run.islower() or run.isupper()):
        # Words are often run together, as in a host's name, so only a lack of vowels shows a code.
        return len(run) >= 12 and len(_VOWEL.findall(run.lower())) < len(run) / 4
    words = words_of(run)
    spoken = [word for word in words if is_speakable(word)]
    # Random letters often form a syllable but seldom a longer word, so a syllable counts for less.
    weight = sum(len(word) if len(word) > 3 else 2 for word in spoken)
    return len(spoken) < len(words) and weight < 0.55 * len(run)

"""This module finds the names, such as those of tags and commands, that a few typed letters could stand for."""

from collections.abc import Iterable

from kbtray.text import pinyin
from kbtray.text.folding import fold


def completions(word: str, names: Iterable[str]) -> list[str]:
    """Return each name that holds this folded word. Those that start with it come first."""
    fitting = [name for name in dict.fromkeys(names) if is_spelt_in(word, name)]
    return sorted(fitting, key=lambda name: not fold(name).startswith(word))


def is_spelt_in(word: str, label: str) -> bool:
    """Return whether a label holds this folded word, as it is or as pinyin."""
    if word in fold(label):
        return True
    if label.isascii() or not pinyin.could_be_pinyin(word):
        return False
    codes = pinyin.to_codes(f"{label} ")  # The search needs a last character that has no reading.
    return any(len(starts) for starts, _ in pinyin.find_runs(word, codes))

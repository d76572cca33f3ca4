"""The one tokenizer, for notes and queries alike."""

import functools
import re
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kbtray.core.paths import RESOURCES
from kbtray.text.english import Name, analyse
from kbtray.text.folding import HAN, UNSPACED, fold

# The bounds keep time linear on text that never takes a breath.
_CHINESE = re.compile(f"[{HAN}]{{1,200}}")
_WORD = rf"[^\W_{UNSPACED}]{{1,64}}"
_RUNS = re.compile(rf"({_CHINESE.pattern})|([{UNSPACED}]|{_WORD})")
_NAMES = re.compile(rf"{_WORD}(?:(?:[.-]|__?|::){_WORD}){{0,7}}(?:(?<=[a-z])(?:\+\+|#(?![a-z])))?")
_CHARACTER_RUNS = re.compile(f"[{UNSPACED}]+")
WORTH_QUICK_DICTIONARY = 50_000  # characters, by which the small one has lost about the time that it saved


@functools.cache
def stop_words() -> frozenset[str]:
    lines = (RESOURCES / "stop_words.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def characters(text: str) -> list[str]:
    """Those of the scripts that put no spaces between words."""
    return list("".join(_CHARACTER_RUNS.findall(text)))


def names(text: str, folded: str) -> list[Name]:
    """The words of all other scripts. Humps show only in the text as written."""
    return [analyse(text[match.start() : match.end()]) for match in _NAMES.finditer(folded)]


class Tokenizer:
    """jieba's dictionary is loaded when Chinese is first met: its small form, and the quick one for much text."""

    def __init__(self, cache_folder: Path) -> None:
        self.saves_memory = False  # never take the quick form
        self._cache_folder = cache_folder
        self._loading = threading.Lock()
        self._jieba: Any = None
        self._is_quick = False
        self._characters_cut = 0
        self._used_at = 0.0
        self._own_words: frozenset[str] = frozenset()
        self._replaced: dict[str, int | None] = {}  # what the dictionary held before they joined it

    def words(self, folded: str) -> Iterator[str]:
        """Each word once, in order."""
        for chinese, other in _RUNS.findall(folded):
            if other:
                yield other
            else:
                yield from self.load(len(chinese)).cut(chinese)

    def terms(self, text: str) -> Counter[str]:
        """What is indexed: words, the words within them, and single characters."""
        folded = fold(text)
        found = characters(folded) + self.chinese_words(folded)
        for name in names(text, folded):
            found += name.terms
        return Counter(found)

    def chinese_words(self, folded: str) -> list[str]:
        """Those of several characters, and the words within them."""
        # One call: jieba starts afresh at each space.
        chinese = " ".join(run for run in _CHINESE.findall(folded) if len(run) > 1)
        if not chinese:
            return []
        return [word for word in self.load(len(chinese)).cut_for_search(chinese) if len(word) > 1]

    def commonness(self, word: str) -> int:
        """How often a Chinese word occurs in jieba's corpus."""
        return int(self.load().FREQ.get(word, 0)) if _CHINESE.match(word) else 0

    def use_own_words(self, words: Iterable[str]) -> None:
        """Have the dictionary hold these folded words beside jieba's, in place of any given before."""
        with self._loading:
            if (wanted := frozenset(words)) != self._own_words:
                self._own_words = wanted
                if self._jieba:
                    self._enter_own_words(self._jieba)

    def load(self, characters: int = 0) -> Any:
        """jieba, to cut so many characters with."""
        self._used_at = time.monotonic()
        self._characters_cut += characters
        if (jieba := self._jieba) is None or self._has_outgrown():
            with self._loading:
                if self._jieba is None or self._has_outgrown():
                    self._jieba = self._load_jieba()
                jieba = self._jieba
        return jieba

    def unload_if_idle(self, seconds: float) -> bool:
        """Says whether it has just let go of the dictionary."""
        with self._loading:
            if self._jieba is None or time.monotonic() - self._used_at < seconds:
                return False
            self._jieba = None
            return True

    def _has_outgrown(self) -> bool:
        return self._characters_cut > WORTH_QUICK_DICTIONARY and not (self._is_quick or self.saves_memory)

    def _load_jieba(self) -> Any:
        from kbtray.text import dictionary
        from kbtray.text.cutting import QuickJieba

        # jieba's own cache is in the shared temporary folder, and is read four times more slowly.
        is_quick = self._is_quick or self._has_outgrown()
        load = dictionary.load_quick if is_quick else dictionary.load_small
        tokenizer = QuickJieba(*load(self._cache_folder))
        self._is_quick, self._replaced = is_quick, {}
        self._enter_own_words(tokenizer)
        return tokenizer

    def _enter_own_words(self, jieba: Any) -> None:
        # Not `add_word`: it raises the total, which could change the cuts in notes that lack the word.
        for word, frequency in self._replaced.items():
            if frequency is None:
                del jieba.FREQ[word]
            else:
                jieba.FREQ[word] = frequency
        entries = {
            word[:end]: jieba.FREQ.get(word[:end], 0) for word in self._own_words for end in range(len(word))
        }
        entries |= {word: jieba.suggest_freq(word) for word in self._own_words}
        self._replaced = {word: jieba.FREQ.get(word) for word in entries}
        jieba.FREQ.update(entries)

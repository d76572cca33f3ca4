"""This module cuts text into words. Notes and queries both go through it, so that their terms agree."""

import functools
import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import inf
from pathlib import Path
from typing import Any

from kbtray.core.loading import import_lock
from kbtray.core.paths import RESOURCES
from kbtray.text.english import Name, analyse
from kbtray.text.folding import HAN, UNSPACED, fold

# The bounds keep the time linear on a long text that has no spaces or punctuation.
# These are slow to compile and many commands cut no text, so `re` compiles each when it is first used.
_CHINESE = f"[{HAN}]{{1,200}}"
_WORD = rf"[^\W_{UNSPACED}]{{1,64}}"
_RUNS = rf"({_CHINESE})|([{UNSPACED}]|{_WORD})"
_NAMES = rf"{_WORD}(?:(?:[.-]|__?|::){_WORD}){{0,7}}(?:(?<=[a-z])(?:\+\+|#(?![a-z])))?"
_CHARACTER_RUNS = f"[{UNSPACED}]+"
WORTH_QUICK_DICTIONARY = 50_000  # After so many characters, the small form has lost the time that it saved.


@functools.cache
def stop_words() -> frozenset[str]:
    lines = (RESOURCES / "stop_words.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_content_word(word: str) -> bool:
    """Return whether a folded word can say what a text is about. Numbers and single characters cannot."""
    return len(word) > 1 and not word[0].isdigit() and word not in stop_words()


def characters(text: str) -> list[str]:
    """Return the text's Chinese, Japanese and Korean characters, each of which is a term of its own."""
    return list("".join(re.findall(_CHARACTER_RUNS, text)))


def names(text: str, folded: str) -> list[Name]:
    """Return the words and identifiers in other scripts. `text` is needed too, since folding hides camelCase."""
    return [analyse(text[match.start() : match.end()]) for match in re.finditer(_NAMES, folded)]


class Tokenizer:
    """A Tokenizer cuts text into words, and loads jieba's dictionary only when it first meets Chinese.

    It starts with the dictionary's small form, and changes to the quick one once it has been given much text.
    """

    def __init__(self, cache_folder: Path) -> None:
        self.saves_memory = False  # If this is set, it keeps to the small form.
        self._cache_folder = cache_folder
        self._loading = threading.Lock()
        self._jieba: Any = None
        self._is_quick = False
        self._characters_cut = 0
        self._used_at = inf  # This stands for no use since the last lull.
        self._own_words: frozenset[str] = frozenset()
        self._replaced: dict[str, int | None] = {}  # jieba had these frequencies for the own words.

    def words(self, folded: str) -> Iterator[str]:
        """Yield the words in order, without the shorter words that lie within them."""
        for chinese, other in re.findall(_RUNS, folded):
            if other:
                yield other
            else:
                yield from self.load(len(chinese)).cut(chinese)

    def terms(self, text: str) -> Counter[str]:
        """Count the terms to index: words, the words within them, and single characters."""
        self._used_at = (
            time.monotonic()
        )  # English needs no dictionary, but its indexing leaves memory to free too.
        folded = fold(text)
        found = Counter("".join(re.findall(_CHARACTER_RUNS, folded)))
        # A long text repeats many of its clauses, so each is cut once, together with those that are as frequent.
        by_count = defaultdict(list)
        for run, count in Counter(re.findall(_CHINESE, folded)).items():
            by_count[count].append(run)
        for count, runs in by_count.items():
            for word, times in Counter(self._cut(runs)).items():
                found[word] += times * count
        found.update(term for name in names(text, folded) for term in name.terms)
        return found

    def chinese_words(self, folded: str) -> list[str]:
        """Return the Chinese words of two or more characters, and the words within them."""
        return list(self._cut(re.findall(_CHINESE, folded)))

    def _cut(self, runs: list[str]) -> Iterator[str]:
        # One call will do for all the runs, since jieba starts afresh at each space.
        if chinese := " ".join(run for run in runs if len(run) > 1):
            yield from (word for word in self.load(len(chinese)).cut_for_search(chinese) if len(word) > 1)

    def commonness(self, word: str) -> int:
        """Return how often a Chinese word occurs in jieba's corpus. Any other word gives 0."""
        return int(self.load().FREQ.get(word, 0)) if re.match(_CHINESE, word) else 0

    def use_own_words(self, words: Iterable[str]) -> None:
        """Add these folded words to jieba's dictionary as kbtray's own words, in place of any given before."""
        with self._loading:
            if (wanted := frozenset(words)) != self._own_words:
                self._own_words = wanted
                if self._jieba:
                    self._enter_own_words(self._jieba)

    def load(self, characters: int = 0) -> Any:
        """Return jieba's tokenizer, loading it if need be. `characters` is how many are about to be cut with it."""
        self._used_at = time.monotonic()
        self._characters_cut += characters
        if (jieba := self._jieba) is None or self._has_outgrown():
            with self._loading:
                if self._jieba is None or self._has_outgrown():
                    self._jieba = self._load_jieba()
                jieba = self._jieba
        return jieba

    def unload_if_idle(self, seconds: float) -> bool:
        """Free the dictionary if nothing has been cut for so long. Return True once for each such lull."""
        with self._loading:
            if time.monotonic() - self._used_at < seconds:
                return False
            self._jieba, self._used_at = None, inf
            return True

    def _has_outgrown(self) -> bool:
        return self._characters_cut > WORTH_QUICK_DICTIONARY and not (self._is_quick or self.saves_memory)

    def _load_jieba(self) -> Any:
        """Build the tokenizer. jieba's own cache lies in the shared temporary folder, and takes four times as long."""
        with import_lock:  # Both import jieba.
            from kbtray.text import dictionary  # noqa: PLC0415
            from kbtray.text.cutting import QuickJieba  # noqa: PLC0415

        is_quick = self._is_quick or self._has_outgrown()
        load = dictionary.load_quick if is_quick else dictionary.load_small
        tokenizer = QuickJieba(*load(self._cache_folder))
        self._is_quick, self._replaced = is_quick, {}
        self._enter_own_words(tokenizer)
        return tokenizer

    def _enter_own_words(self, jieba: Any) -> None:
        """Take the previous own words out of the dictionary, and put the present ones in with their prefixes.

        jieba's `add_word` is not used, because it raises the total, which could change the cuts in unrelated notes.
        """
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

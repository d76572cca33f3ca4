"""The one tokenizer, for notes and queries alike."""

import functools
import marshal
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kbtray.atomic import write_atomic
from kbtray.errors import StorageError
from kbtray.paths import RESOURCES
from kbtray.text.folding import HAN, UNSPACED

# Both bounds keep time linear on text that never takes a breath.
_RUNS = re.compile(rf"([{HAN}]{{1,200}})|([{UNSPACED}]|[^\W_{UNSPACED}]{{1,64}})")
_CHARACTERS = re.compile(f"[{HAN}]")


@functools.cache
def stop_words() -> frozenset[str]:
    lines = (RESOURCES / "stop_words.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def characters(text: str) -> list[str]:
    return _CHARACTERS.findall(text)


class Tokenizer:
    """Takes folded text. jieba's dictionary is loaded when Chinese is first met."""

    def __init__(self, cache_folder: Path) -> None:
        self._cache = cache_folder / "jieba-dictionary.marshal"
        self._loading = threading.Lock()
        self._jieba: Any = None

    def words(self, folded: str) -> Iterator[str]:
        """Each word once, in order."""
        for chinese, other in _RUNS.findall(folded):
            if other:
                yield other
            else:
                yield from self.load().cut(chinese)

    def terms(self, folded: str) -> Counter[str]:
        """What is indexed: words, the words within them, and single characters."""
        found = characters(folded)
        for chinese, other in _RUNS.findall(folded):
            if other:
                found.append(other)
            elif len(chinese) > 1:
                found += [word for word in self.load().cut_for_search(chinese) if len(word) > 1]
        return Counter(found)

    def commonness(self, word: str) -> int:
        """How often a Chinese word occurs in jieba's corpus."""
        return int(self.load().FREQ.get(word, 0)) if _CHARACTERS.match(word) else 0

    def load(self) -> Any:
        if self._jieba is None:
            with self._loading:
                self._jieba = self._jieba or self._load_jieba()
        return self._jieba

    def _load_jieba(self) -> Any:
        import jieba

        # jieba's own cache is in the shared temporary folder, and is read four times more slowly.
        tokenizer = jieba.Tokenizer()
        try:
            dictionary = marshal.loads(self._cache.read_bytes())
        except (OSError, EOFError, ValueError, TypeError):
            dictionary = tokenizer.gen_pfdict(tokenizer.get_dict_file())
            with suppress(StorageError):
                write_atomic(self._cache, marshal.dumps(dictionary, 2))
        tokenizer.FREQ, tokenizer.total = dictionary
        tokenizer.initialized = True
        return tokenizer

"""jieba's tokenizer with a quicker inner loop. It cuts exactly as jieba does, which a test checks."""

import io
import itertools
import marshal
from contextlib import suppress
from math import inf, log
from pathlib import Path

import jieba

from kbtray.atomic import write_atomic
from kbtray.errors import StorageError
from kbtray.text.folding import fold

_ENTRIES_AT_ONCE, _CHARACTERS_AT_ONCE = 8_000, 50_000


class QuickJieba(jieba.Tokenizer):
    def get_DAG(self, sentence: str) -> None:
        """`calc` finds the words as it goes, so no graph of them is built."""

    def calc(self, sentence: str, _: None, route: dict[int, tuple[float, int]]) -> None:
        """For each place, the likeliest way to the end: its log probability, and where its first word ends."""
        frequency_of, length, log_total = self.FREQ.get, len(sentence), log(self.total)
        onwards = [0.0] * (length + 1)
        for start in range(length - 1, -1, -1):
            best, best_end, end = -inf, 0, start + 1
            frequency = frequency_of(sentence[start])
            while frequency is not None:  # the dictionary lists each prefix of a word, with a frequency of 0
                if frequency and (score := log(frequency) - log_total + onwards[end]) >= best:
                    best, best_end = score, end
                if end == length:
                    break
                end += 1
                frequency = frequency_of(sentence[start:end])
            if not best_end:
                best, best_end = onwards[start + 1] - log_total, start + 1
            onwards[start], route[start] = best, (best, best_end - 1)

    def load_folded(self, cache: Path) -> None:
        """Load jieba's dictionary with its words folded, as texts are.

        Every step is small, since one long call would hold the interpreter while the tray has a copy to answer.
        """
        try:
            self.total, pieces = marshal.loads(cache.read_bytes())
            for piece in pieces:
                self.FREQ.update(marshal.loads(piece))
        except (OSError, EOFError, ValueError, TypeError):
            self._read_own_file()
            entries = iter(self.FREQ.items())
            parts = iter(lambda: dict(itertools.islice(entries, _ENTRIES_AT_ONCE)), {})
            with suppress(StorageError):
                write_atomic(cache, marshal.dumps((self.total, [marshal.dumps(part, 2) for part in parts])))
        self.initialized = True

    def _read_own_file(self) -> None:
        frequencies: dict[str, int] = {}
        self.FREQ, self.total = frequencies, 0
        with io.TextIOWrapper(self.get_dict_file(), "utf-8") as file:
            while lines := file.readlines(_CHARACTERS_AT_ONCE):
                fields = "".join(lines).split()  # a word, its frequency and its part of speech
                counts = list(map(int, fields[1::3]))
                self.total += sum(counts)
                for word, count in zip(fold(" ".join(fields[::3])).split(), counts, strict=True):
                    if count > frequencies.get(word, 0):  # two spellings may fold into one
                        frequencies[word] = count
                    while (word := word[:-1]) and word not in frequencies:
                        frequencies[word] = 0

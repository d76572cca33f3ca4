"""jieba's dictionary, with its words folded as texts are, in two forms that give the same answers.

Every step is small, since one long call would hold the interpreter while the tray has a copy to answer.
"""

import functools
import io
import itertools
import marshal
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import jieba

from kbtray.core.errors import StorageError
from kbtray.storage.atomic import write_atomic
from kbtray.text.folding import fold

_ENTRIES_AT_ONCE, _CHARACTERS_AT_ONCE = 8_000, 50_000
_REMEMBERED = 10_000


def load_quick(cache_folder: Path) -> tuple[int, dict[str, int]]:
    """The sum of the frequencies, and each word's; a prefix that is no word has 0. It takes 70 MB."""
    total, pieces = _cached(cache_folder / "jieba-pieces.marshal", _make_pieces)
    frequencies: dict[str, int] = {}
    for piece in pieces:
        frequencies.update(marshal.loads(piece))
    return total, frequencies


def load_small(cache_folder: Path) -> tuple[int, dict[str, int]]:
    """The same in a tenth of the memory and loading time, and slower to ask: for a process that cuts little."""
    total, lines = _cached(cache_folder / "jieba-lines.marshal", _make_lines)
    return total, _LookedUp(lines)


class _LookedUp(dict[str, int]):
    """Holds only the entries that were set. `get`, which is all that jieba uses, finds the others."""

    def __init__(self, lines: dict[str, str]) -> None:
        @functools.lru_cache(_REMEMBERED)
        def look_up(word: str) -> int | None:
            text = lines.get(word[:1], "")
            if not word or (start := text.find(f"\n{word}")) < 0:
                return None
            # The lines are sorted, so the word itself comes before the words that it begins.
            end = start + 1 + len(word)
            return int(text[end : text.index("\n", end)]) if text[end] == " " else 0

        self._look_up = look_up

    def get(self, word: str, default: Any = None, /) -> Any:
        frequency = self[word] if word in self else self._look_up(word)
        return default if frequency is None else frequency


def _cached(file: Path, make: Callable[[], tuple[int, Any]]) -> tuple[int, Any]:
    try:
        total, content = marshal.loads(file.read_bytes())
    except (OSError, EOFError, ValueError, TypeError):
        total, content = make()
        with suppress(StorageError):
            write_atomic(file, marshal.dumps((total, content)))
    return total, content


def _make_pieces() -> tuple[int, list[bytes]]:
    total, frequencies = 0, dict[str, int]()
    for word, count in _entries():
        total += count
        if count > frequencies.get(word, 0):  # two spellings may fold into one
            frequencies[word] = count
        while (word := word[:-1]) and word not in frequencies:
            frequencies[word] = 0
    items = iter(frequencies.items())
    parts = iter(lambda: dict(itertools.islice(items, _ENTRIES_AT_ONCE)), {})
    return total, [marshal.dumps(part, 2) for part in parts]


def _make_lines() -> tuple[int, dict[str, str]]:
    """For each first character, its words as sorted lines of text."""
    total, unsorted = 0, dict[str, str]()
    for first, group in itertools.groupby(_entries(), lambda entry: entry[0][0]):
        entries = list(group)
        total += sum(count for _, count in entries)
        unsorted[first] = unsorted.get(first, "") + _as_lines(entries)
    lines = {}
    for first, text in unsorted.items():
        fields = text.split()
        pairs = zip(fields[::2], map(int, fields[1::2]), strict=True)
        lines[first] = _as_lines(dict(sorted(pairs)).items()) + "\n"  # of two spellings, the commoner stays
    return total, lines


def _as_lines(entries: Iterable[tuple[str, int]]) -> str:
    return "".join(f"\n{word} {count}" for word, count in entries)


def _entries() -> Iterator[tuple[str, int]]:
    with io.TextIOWrapper(jieba.dt.get_dict_file(), "utf-8") as file:
        while lines := file.readlines(_CHARACTERS_AT_ONCE):
            fields = "".join(lines).split()  # a word, its frequency and its part of speech
            yield from zip(fold(" ".join(fields[::3])).split(), map(int, fields[1::3]), strict=True)

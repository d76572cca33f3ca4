"""This module loads jieba's dictionary in either of two forms, which give the same answers at different costs.

- The quick form is a plain dict, as jieba has. It takes 70 MB, and suits a process that cuts much text.
- The small form keeps the words as lines of text, and searches them when asked. It takes a tenth of the memory and
  the loading time, and suits the tray or a command, which cut only a query or a few notes.

Both have their words folded, since the text that is cut has been. Both are cached on disk with `marshal`. They are
built and loaded in small steps, because one long call into C would hold the interpreter's lock, and the tray could
not answer a copied link meanwhile.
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
_CACHED_LOOKUPS = 10_000


def load_quick(cache_folder: Path) -> tuple[int, dict[str, int]]:
    """Return the sum of all frequencies, and a dict of each word's. A prefix that is no word itself has 0."""
    total, pieces = _cached(cache_folder / "jieba-pieces.marshal", _make_pieces)
    frequencies: dict[str, int] = {}
    for piece in pieces:
        frequencies.update(marshal.loads(piece))
    return total, frequencies


def load_small(cache_folder: Path) -> tuple[int, dict[str, int]]:
    """Return the same answers as `load_quick`, in an object that is smaller but slower to ask."""
    total, lines = _cached(cache_folder / "jieba-lines.marshal", _make_lines)
    return total, _SmallDictionary(lines)


class _SmallDictionary(dict[str, int]):
    """This is the small form. It stands in for jieba's dict of frequencies, and searches lines of text for each word.

    Only `get` sees jieba's words, and it is all that jieba's cutting uses. The dict itself holds just the entries
    that were set on it, such as the user's own words, and these come first.
    """

    def __init__(self, lines: dict[str, str]) -> None:
        @functools.lru_cache(_CACHED_LOOKUPS)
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
    """Read a form from its cache file, or build it and try to save it if the file is missing or damaged."""
    try:
        total, content = marshal.loads(file.read_bytes())
    except (OSError, EOFError, ValueError, TypeError):
        total, content = make()
        with suppress(StorageError):
            write_atomic(file, marshal.dumps((total, content)))
    return total, content


def _make_pieces() -> tuple[int, list[bytes]]:
    """Build the quick form, as small dicts that are marshalled one by one so that they can be loaded one by one."""
    total, frequencies = 0, dict[str, int]()
    for word, count in _entries():
        total += count
        if count > frequencies.get(word, 0):  # Two spellings may fold into one, and the commoner counts.
            frequencies[word] = count
        while (word := word[:-1]) and word not in frequencies:
            frequencies[word] = 0
    items = iter(frequencies.items())
    parts = iter(lambda: dict(itertools.islice(items, _ENTRIES_AT_ONCE)), {})
    return total, [marshal.dumps(part, 2) for part in parts]


def _make_lines() -> tuple[int, dict[str, str]]:
    """Build the small form: for each first character, one string with a sorted line for each word and frequency."""
    total, unsorted = 0, dict[str, str]()
    for first, group in itertools.groupby(_entries(), lambda entry: entry[0][0]):
        entries = list(group)
        total += sum(count for _, count in entries)
        unsorted[first] = unsorted.get(first, "") + _as_lines(entries)
    lines = {}
    for first, text in unsorted.items():
        fields = text.split()
        pairs = zip(fields[::2], map(int, fields[1::2]), strict=True)
        lines[first] = _as_lines(dict(sorted(pairs)).items()) + "\n"  # Of two spellings, the commoner stays.
    return total, lines


def _as_lines(entries: Iterable[tuple[str, int]]) -> str:
    return "".join(f"\n{word} {count}" for word, count in entries)


def _entries() -> Iterator[tuple[str, int]]:
    """Yield each word of jieba's own file, folded, with its frequency."""
    with io.TextIOWrapper(jieba.dt.get_dict_file(), "utf-8") as file:
        while lines := file.readlines(_CHARACTERS_AT_ONCE):
            fields = "".join(lines).split()  # Each line has a word, its frequency and its part of speech.
            yield from zip(fold(" ".join(fields[::3])).split(), map(int, fields[1::3]), strict=True)

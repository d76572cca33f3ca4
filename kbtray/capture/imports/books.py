"""This module gathers an export's marks into books, so that Kindle and Readwise give one book the same note."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kbtray.capture.books.book import Book, Mark
from kbtray.core.i18n import tr
from kbtray.text.folding import as_seen, one_line
from kbtray.vault import origins
from kbtray.vault.fields import merge_tags
from kbtray.vault.identity import origin_id

_WORD = re.compile(r"[^\W_]+[+#]*")
_NEEDLESS_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # One between digits tells volume 1.12 from 11.2.
_NO_AUTHOR = ("unknown", "unknown author", "未知", "未知作者")


class Shelf:
    """A Shelf collects marks by their book."""

    def __init__(self) -> None:
        self._names: dict[str, tuple[str, str]] = {}  # as the book is first called, by its note's id
        self._ids: dict[tuple[str, str], str] = {}
        self._marks: dict[str, list[Mark]] = defaultdict(list)
        self._tags: dict[str, dict[str, None]] = defaultdict(dict)

    def marks_of(self, title: str, author: str, tags: Iterable[str] = ()) -> list[Mark]:
        """Return the list to which this book's marks are added."""
        if (title, author) not in self._ids:
            name, writer = (one_line(as_seen(each)) for each in (title, author))
            writer = "" if writer.lower() in _NO_AUTHOR else writer
            self._ids[title, author] = _book_id(name, writer)
            self._names.setdefault(self._ids[title, author], (name or tr("A book with no title"), writer))
        self._tags[note_id := self._ids[title, author]].update(dict.fromkeys(tags))
        return self._marks[note_id]

    def books(self, *, is_history: bool = False) -> Iterator[Book]:
        for note_id, marks in self._marks.items():
            if marks:
                tags = tuple(merge_tags([], list(self._tags[note_id])))
                yield Book(note_id, *self._names[note_id], origins.IMPORT, marks, tags, is_history)


def _book_id(title: str, author: str) -> str:
    """Return the id of a book's note. "Harari, Yuval Noah" and "Yuval Noah Harari" are one author."""
    title_words, names = (_WORD.findall(unicodedata.normalize("NFKC", x).casefold()) for x in (title, author))
    name = _NEEDLESS_SPACE.sub("", " ".join(title_words))
    return origin_id("book", f"{name or title}\n{' '.join(sorted(set(names) - {'and'}))}")

"""This module reads the texts of a snapshot's documents, which is what can make a search slow."""

import json
from collections.abc import Iterable

from kbtray.core.superseding import stop_if_superseded
from kbtray.index.storage.documents import holds, holds_words
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database

_MOST_KEPT = 300_000  # characters


class NoteTexts:
    """NoteTexts gives documents' texts by their numbers. An outdated search stops here, to make way for the next.

    It keeps the latest, since a note is read to test it and again for its snippet, and then for the next keystroke.
    """

    def __init__(self, db: Database, doc_ids: Numbers) -> None:
        self._db = db
        self._doc_ids = doc_ids
        self._kept: dict[tuple[str, int], str] = {}
        self._size = 0

    def __call__(self, number: int) -> tuple[str, str]:
        """Return a document's folded text, and the rest of what a fragment is looked for in."""
        return self.folded(number), self._read("rest", number)

    def folded(self, number: int) -> str:
        return self._read("folded", number)

    def all_folded(self, numbers: Iterable[int]) -> dict[int, str]:
        """Return these documents' folded texts by their ids, reading those that are not kept all at once."""
        found = {int(self._doc_ids[number]): self._kept.get(("folded", number), "") for number in numbers}
        if unread := [doc_id for doc_id, text in found.items() if not text]:
            sql = "SELECT id, folded FROM texts WHERE id IN (SELECT value FROM json_each(?))"
            found.update(self._db.rows(sql, json.dumps(unread)))
        return found

    def holds(self, number: int, fragment: str) -> bool:
        return fragment in self.folded(number) or holds(fragment, *self(number))

    def holds_words(self, number: int, fragment: str) -> bool:
        """Return whether a document `holds` a fragment, if a hyphen between two words is as good as a space."""
        return fragment in self.folded(number) or holds_words(fragment, *self(number))

    def _read(self, column: str, number: int) -> str:
        stop_if_superseded()
        if (text := self._kept.get((column, number))) is None:
            text = self._db.value(f"SELECT {column} FROM texts WHERE id = ?", int(self._doc_ids[number]))
            if self._size > _MOST_KEPT:
                self._kept, self._size = {}, 0
            self._kept[column, number] = text
            self._size += len(text) + 1
        return text

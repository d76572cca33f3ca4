"""This module remembers which notes the user has come back to, and where they stopped reading.

The record stays on this computer.
"""

import time
from collections.abc import Collection
from typing import NamedTuple

from kbtray.context import Context
from kbtray.storage.database import Database
from kbtray.vault.note import Note

OPENED, KEPT = "opened", "kept"
_MIGRATIONS = [
    """
    CREATE TABLE visits (note TEXT, how TEXT, time REAL);
    CREATE INDEX visits_by_time ON visits (time)
    """,
    "CREATE TABLE places (note TEXT PRIMARY KEY, line INTEGER, characters INTEGER, words TEXT)",
]


class Place(NamedTuple):
    """A Place names a position in a note's text, so that it is found again in any window and after an edit."""

    line: int  # of the note's body, where the paragraph starts
    offset: int  # from there, in the text as it is shown
    words: str  # the text that follows


def record_opened(context: Context, path: str) -> None:
    """Record that a note was opened, or chosen from a search."""
    context.shared(History).record(context.vault.read(path), OPENED)


class History:
    """The History records when the user opened or kept each note, so that reviews know what was never revisited.

    Get it with `context.shared(History)`.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._db = Database(context.folders.data / "history.sqlite", _MIGRATIONS, context.events)

    def record(self, note: Note, how: str) -> int:
        """Record a visit, and return the number by which `forget` undoes it."""
        sql = "INSERT INTO visits VALUES (?, ?, ?) RETURNING rowid"
        return int(self._db.value(sql, note.id or note.path, how, time.time()))

    def forget(self, visit: int) -> None:
        self._db.rows("DELETE FROM visits WHERE rowid = ?", visit)

    def visited(self, since: float, ways: Collection[str] = (OPENED,)) -> set[str]:
        """Return the ids of the notes that were visited since a Unix time. The user's own files go by path."""
        rows = self._db.rows("SELECT DISTINCT note, how FROM visits WHERE time >= ?", since)
        return {key for key, how in rows if how in ways}

    def remember_place(self, note: Note, place: Place | None) -> None:
        """Record where the user is in a note. None stands for its start.

        A place holds a few of the note's words, so none is kept for a note that has just been trashed.
        """
        if place and (self._context.vault.root / note.path).exists():
            self._db.rows("REPLACE INTO places VALUES (?, ?, ?, ?)", note.id or note.path, *place)
        else:
            self._db.rows("DELETE FROM places WHERE note = ?", note.id or note.path)

    def place_in(self, note: Note) -> Place | None:
        rows = self._db.rows(
            "SELECT line, characters, words FROM places WHERE note = ?", note.id or note.path
        )
        return Place(*rows[0]) if rows else None

"""Which notes the user has come back to. It stays on this computer."""

import functools
import time
from collections.abc import Collection
from pathlib import Path

from kbtray.context import Context
from kbtray.core.events import Events
from kbtray.storage.database import Database
from kbtray.vault.note import Note

OPENED, KEPT = "opened", "kept"
_MIGRATIONS = [
    """
    CREATE TABLE visits (note TEXT, how TEXT, time REAL);
    CREATE INDEX visits_by_time ON visits (time)
    """
]


def record_opened(context: Context, path: str) -> None:
    """The note was opened, or chosen from a search."""
    History(context).record(context.vault.read(path), OPENED)


class History:
    def __init__(self, context: Context) -> None:
        self._db = _database(context.folders.data / "history.sqlite", context.events)

    def record(self, note: Note, how: str) -> int:
        """Gives what `forget` needs to undo it."""
        sql = "INSERT INTO visits VALUES (?, ?, ?) RETURNING rowid"
        return int(self._db.value(sql, note.id or note.path, how, time.time()))

    def forget(self, visit: int) -> None:
        self._db.rows("DELETE FROM visits WHERE rowid = ?", visit)

    def visited(self, since: float, ways: Collection[str] = (OPENED,)) -> set[str]:
        """Ids, and the paths of the user's own files."""
        rows = self._db.rows("SELECT DISTINCT note, how FROM visits WHERE time >= ?", since)
        return {key for key, how in rows if how in ways}


@functools.lru_cache(maxsize=1)
def _database(file: Path, events: Events) -> Database:
    return Database(file, _MIGRATIONS, events)

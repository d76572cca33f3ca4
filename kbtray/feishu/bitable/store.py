"""This module stores what this computer remembers of one table. If that is lost, a sync starts from the marks."""

from collections.abc import Iterable

import msgspec

from kbtray.context import Context
from kbtray.feishu.bitable.columns import Columns
from kbtray.feishu.bitable.values import Values, digest
from kbtray.storage.database import Database

_SCHEMA = """
CREATE TABLE pairs (key TEXT PRIMARY KEY, pair BLOB) WITHOUT ROWID;
CREATE TABLE facts (only INTEGER PRIMARY KEY, facts BLOB)
"""


class Pair(msgspec.Struct, omit_defaults=True):
    """A Pair ties a note to its row, and remembers the last version that both had."""

    key: str
    row_id: str = ""  # empty before the row is made, and after the user has deleted it
    twin_of: str = ""  # the note's key, if this is a second row for it
    base: Values | None = None  # the last version that both sides had
    mark: str = ""  # This is the row's mark from when `base` was agreed.
    sent: Values | None = None  # a write that may or may not have taken place
    sent_mark: str = ""
    seen: str = ""  # the note's fingerprint when the two last agreed; any other value has them merged again
    problem: str = ""

    @property
    def note_key(self) -> str:
        return self.twin_of or self.key

    def confirm(self) -> None:
        """Record that the write in `sent` has taken place."""
        self.base, self.mark = self.sent, self.sent_mark
        self.withdraw()

    def withdraw(self) -> None:
        """Forget the write in `sent`."""
        self.sent, self.sent_mark = None, ""


class TableFacts(msgspec.Struct):
    """TableFacts remember the table's revision, columns and last scan, so that an unchanged table is not read
    again.
    """

    revision: int | None = None  # the table's revision after the last sync; None while a sync is unfinished
    scanned_at: float = 0
    columns: Columns = {}
    full_message: str = ""  # This says that the table is full, and is empty while it has room.


class PairStore:
    """A PairStore remembers, between syncs, which row belongs to which note and what both last held."""

    def __init__(self, context: Context, base: str, table_id: str) -> None:
        name = digest([context.vault.cache_folder.name, base, table_id])
        self._db = Database(context.folders.data / "bitable" / f"{name}.sqlite", [_SCHEMA], context.events)
        self._db.rows("INSERT OR IGNORE INTO facts VALUES (1, '{}')")
        decode = msgspec.json.Decoder(Pair).decode
        with self._db.transaction(write=False) as db:
            self.pairs = {key: decode(pair) for key, pair in db.execute("SELECT key, pair FROM pairs")}
            (facts,) = db.execute("SELECT facts FROM facts").fetchone() or ("{}",)
        self.facts = msgspec.json.decode(facts, type=TableFacts)

    def save(self, pairs: Iterable[Pair] = (), *, forget: Iterable[Pair] = ()) -> None:
        """Store these pairs and the facts, and delete the pairs in `forget`, all in one transaction."""
        saved, gone = {pair.key: pair for pair in pairs}, [pair.key for pair in forget]
        with self._db.transaction() as db:
            rows = [(key, msgspec.json.encode(pair)) for key, pair in saved.items()]
            db.executemany("REPLACE INTO pairs VALUES (?, ?)", rows)
            db.executemany("DELETE FROM pairs WHERE key = ?", [(key,) for key in gone])
            # This must not insert. A file that was replaced in mid-sync lacks pairs, and must not seem up to date.
            db.execute("UPDATE facts SET facts = ?", (msgspec.json.encode(self.facts),))
        self.pairs |= saved
        for key in gone:
            del self.pairs[key]

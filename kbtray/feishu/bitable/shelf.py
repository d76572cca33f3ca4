"""Which notes belong in the table, and whether they have changed, without reading those that have not."""

from typing import NamedTuple

from kbtray.context import Context
from kbtray.database import Database
from kbtray.feishu.bitable.values import digest, values_of
from kbtray.vault.edits import NEW_VERSION_SUFFIX
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Note

SHOWN, KEPT_OUT, BROKEN = "shown", "kept out", "broken"
# Only fetching shows whether a page is private. Until then a note may keep a row, but is given none.
UNFETCHED = "unfetched"
GONE = "gone"
_SCHEMA = "CREATE TABLE notes (path TEXT PRIMARY KEY, key TEXT, standing TEXT, digest TEXT, date INTEGER, stamp TEXT)"


class Entry(NamedTuple):
    path: str
    key: str
    standing: str
    digest: str
    date: int

    @property
    def state(self) -> str:
        return f"{self.standing} {self.digest}"


class Shelf:
    def __init__(self, context: Context) -> None:
        self._vault = context.vault
        self._allowed = context.settings.bitable
        self._search = context.settings.search
        file = self._vault.cache_folder / "bitable.sqlite"
        self.entries: dict[str, Entry] = {}
        self._private_copies: set[str] = set()
        entries = self._refresh(Database(file, [_SCHEMA], context.events, derived_version=1))
        # Of a sync tool's copies, the original has the shortest name. If any is private, the note is.
        for entry in sorted(entries, key=lambda each: len(each.path)):
            original = self.entries.setdefault(entry.key, entry)
            if entry is not original and entry.standing == KEPT_OUT and not self._search.excludes(entry.path):
                self._private_copies.add(entry.key)
                self.entries[entry.key] = original._replace(standing=KEPT_OUT)

    def state(self, key: str) -> str:
        return entry.state if (entry := self.entries.get(key)) else GONE

    def find(self, key: str) -> Entry | None:
        """The note with this key, or the one that it was folded into."""
        if key in self.entries:
            return self.entries[key]
        ids = self._vault.catalogue.ids_of(self._vault.catalogue.paths_for(key))
        return next((self.entries[each] for each in ids if each in self.entries), None)

    def update(self, note: Note) -> Entry:
        entry = self._entry(note)
        self.entries[entry.key] = entry
        return entry

    def _refresh(self, db: Database) -> list[Entry]:
        self._vault.scan()
        stamps = self._vault.catalogue.stamps()
        rules = digest(
            [self._allowed.send_private, self._allowed.send_own_files, self._search.excluded_folders]
        )
        known = {row[0]: row for row in db.rows("SELECT * FROM notes")}
        changed = [
            (p, stamp) for p, stamp in stamps.items() if p not in known or known[p][-1] != stamp + rules
        ]
        fresh = {
            note.path: (*self._entry(note), stamp + rules) for note, stamp in self._vault.read_many(changed)
        }
        if (gone := known.keys() - stamps.keys()) or fresh:
            with db.transaction() as cache:
                cache.executemany("DELETE FROM notes WHERE path = ?", [(path,) for path in gone])
                cache.executemany("REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?)", fresh.values())
        return [Entry(*row[:-1]) for path, row in (known | fresh).items() if path in stamps]

    def _entry(self, note: Note) -> Entry:
        values = values_of(note)
        return Entry(note.path, key_of(note), self._standing(note), digest(values), values.date)

    def _standing(self, note: Note) -> str:
        if (
            (note.is_private and not self._allowed.send_private)
            or (not note.id and (not self._allowed.send_own_files or note.path.endswith(NEW_VERSION_SUFFIX)))
            or note.id in self._private_copies
            or self._search.excludes(note.path)
        ):
            return KEPT_OUT
        if note.front.is_broken:
            return BROKEN
        return UNFETCHED if note.awaits_content else SHOWN


def key_of(note: Note) -> str:
    return note.id or origin_id("path", note.path)

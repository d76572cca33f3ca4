"""Which notes belong in the table, and whether they have changed, without reading those that have not."""

from typing import NamedTuple

from kbtray.context import Context
from kbtray.feishu.bitable.values import digest, values_of
from kbtray.privacy import Destination, depends_on_other_notes, may_send
from kbtray.storage.database import Database
from kbtray.vault.catalogue import PRIVATE_KEY
from kbtray.vault.edits import NEW_VERSION_SUFFIX
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Note

SHOWN, KEPT_OUT, BROKEN = "shown", "kept out", "broken"
# Only fetching shows whether a page is private. Until then a note may keep a row, but is given none.
UNFETCHED = "unfetched"
GONE = "gone"
_SCHEMA = "CREATE TABLE notes (path TEXT PRIMARY KEY, key TEXT, standing TEXT, digest TEXT, date INTEGER, stamp TEXT)"


class NoteState(NamedTuple):
    path: str
    key: str
    standing: str
    digest: str
    date: int

    @property
    def state(self) -> str:
        return f"{self.standing} {self.digest}"


class NoteStates:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._vault = context.vault
        file = self._vault.cache_folder / "bitable.sqlite"
        self.entries: dict[str, NoteState] = {}
        entries = self._refresh(Database(file, [_SCHEMA], context.events, derived_version=2))
        # Of a sync tool's copies, the original has the shortest name.
        for entry in sorted(entries, key=lambda each: len(each.path)):
            self.entries.setdefault(entry.key, entry)

    def state(self, key: str) -> str:
        return entry.state if (entry := self.entries.get(key)) else GONE

    def find(self, key: str) -> NoteState | None:
        """The note with this key, or the one that it was folded into."""
        if key in self.entries:
            return self.entries[key]
        ids = self._vault.catalogue.ids_of(self._vault.catalogue.paths_for(key))
        return next((self.entries[each] for each in ids if each in self.entries), None)

    def update(self, note: Note) -> NoteState:
        entry = self._entry(note)
        self.entries[entry.key] = entry
        return entry

    def _refresh(self, db: Database) -> list[NoteState]:
        self._vault.scan()
        catalogue, settings = self._vault.catalogue, self._context.settings
        stamps = catalogue.stamps()
        allowed = (settings.bitable.send_private, settings.bitable.send_own_files)
        rules = digest([allowed, settings.search.excluded_folders, settings.capture.trusted_hosts])
        # What is known of a note that is tied to others holds only while the same notes are private.
        marks = digest([*catalogue.paths_for(PRIVATE_KEY), *sorted(filter(settings.search.excludes, stamps))])
        copies = {path for note_id in catalogue.repeated_ids() for path in catalogue.paths_with_id(note_id)}
        known = {row[0]: row for row in db.rows("SELECT * FROM notes")}
        changed = []
        for path, stamp in stamps.items():
            valid = [stamp + rules + marks] if path in copies else [stamp + rules + marks, stamp + rules]
            if path not in known or known[path][-1] not in valid:
                changed.append((path, stamp))
        fresh = {}
        for note, stamp in self._vault.read_many(changed):
            is_tied = note.path in copies or depends_on_other_notes(note)
            fresh[note.path] = (*self._entry(note), stamp + rules + (marks if is_tied else ""))
        if (gone := known.keys() - stamps.keys()) or fresh:
            with db.transaction() as cache:
                cache.executemany("DELETE FROM notes WHERE path = ?", [(path,) for path in gone])
                cache.executemany("REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?)", fresh.values())
        return [NoteState(*row[:-1]) for path, row in (known | fresh).items() if path in stamps]

    def _entry(self, note: Note) -> NoteState:
        values = values_of(note)
        return NoteState(note.path, key_of(note), self._standing(note), digest(values), values.date)

    def _standing(self, note: Note) -> str:
        if note.front.is_broken and not (
            note.is_private or self._context.settings.search.excludes(note.path)
        ):
            return BROKEN  # nothing of it is sent, but a slip in its front matter must not cost it its row
        is_new_version = not note.id and note.path.endswith(NEW_VERSION_SUFFIX)
        if is_new_version or not may_send(self._context, note, Destination.BITABLE):
            return KEPT_OUT
        if note.front.is_broken:
            return BROKEN
        return UNFETCHED if note.awaits_content else SHOWN


def key_of(note: Note) -> str:
    return note.id or origin_id("path", note.path)

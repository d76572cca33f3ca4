"""This module tells which notes belong in the table and which have changed, without reading the unchanged ones."""

from typing import NamedTuple

from kbtray.context import Context
from kbtray.feishu.bitable.values import digest, values_of
from kbtray.privacy import Destination, depends_on_other_notes, may_send
from kbtray.storage.database import Database
from kbtray.vault.catalogue import PRIVATE_KEY
from kbtray.vault.edits import NEW_VERSION_SUFFIX
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Note

SHOWN, KEPT_OUT, BROKEN, UNFETCHED = "shown", "kept out", "broken", "unfetched"
GONE = "gone"  # the fingerprint of a note that does not exist
_SCHEMA = "CREATE TABLE notes (path TEXT PRIMARY KEY, key TEXT, standing TEXT, digest TEXT, date INTEGER, stamp TEXT)"


class NoteState(NamedTuple):
    """A NoteState is what a sync needs to know about a note without reading it.

    Its `standing` is SHOWN if it should have a row, KEPT_OUT if it must not, and BROKEN if its front matter cannot be
    read. It is UNFETCHED until its page is fetched, since only that shows whether the page is private. A BROKEN or
    UNFETCHED note keeps the row that it has, but is given no new one.
    """

    path: str
    key: str
    standing: str
    digest: str
    date: int

    @property
    def fingerprint(self) -> str:
        """Return a text that changes whenever the row would have to."""
        return f"{self.standing} {self.digest}"


class NoteStates:
    """NoteStates holds the state of every note in the vault. A cache on disk spares it reading unchanged files."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._vault = context.vault
        file = self._vault.cache_folder / "bitable.sqlite"
        self.by_key: dict[str, NoteState] = {}
        states = self._refresh(Database(file, [_SCHEMA], context.events, derived_version=2))
        # A sync tool's conflict copies share their original's key, and have longer names.
        for state in sorted(states, key=lambda each: len(each.path)):
            self.by_key.setdefault(state.key, state)

    def fingerprint(self, key: str) -> str:
        return state.fingerprint if (state := self.by_key.get(key)) else GONE

    def find(self, key: str) -> NoteState | None:
        """Return the state of the note with this key, or of the one that it was folded into."""
        if key in self.by_key:
            return self.by_key[key]
        ids = self._vault.catalogue.ids_of(self._vault.catalogue.paths_for(key))
        return next((self.by_key[each] for each in ids if each in self.by_key), None)

    def update(self, note: Note) -> NoteState:
        """Record and return the state of a note that has just been read or written."""
        state = self._state_of(note)
        self.by_key[state.key] = state
        return state

    def _refresh(self, db: Database) -> list[NoteState]:
        """Bring the cache up to date, and return all the states.

        A cached state holds while the file and the privacy settings are unchanged. If the note's privacy depends on
        other notes, it also holds only while the same notes are private.
        """
        self._vault.scan()
        catalogue, settings = self._vault.catalogue, self._context.settings
        stamps = catalogue.stamps()
        allowed = (settings.bitable.send_private, settings.bitable.send_own_files)
        rules = digest([allowed, settings.search.excluded_folders, settings.capture.trusted_hosts])
        excluded = sorted(filter(settings.search.excludes, stamps))
        private = digest([*catalogue.paths_for(PRIVATE_KEY), *excluded])
        copies = {path for note_id in catalogue.repeated_ids() for path in catalogue.paths_with_id(note_id)}
        known = {row[0]: row for row in db.rows("SELECT * FROM notes")}
        changed = []
        for path, stamp in stamps.items():
            valid = [stamp + rules + private] if path in copies else [stamp + rules + private, stamp + rules]
            if path not in known or known[path][-1] not in valid:
                changed.append((path, stamp))
        fresh = {}
        for note, stamp in self._vault.read_many(changed):
            is_dependent = note.path in copies or depends_on_other_notes(note)
            fresh[note.path] = (*self._state_of(note), stamp + rules + (private if is_dependent else ""))
        if (gone := known.keys() - stamps.keys()) or fresh:
            with db.transaction() as cache:
                cache.executemany("DELETE FROM notes WHERE path = ?", [(path,) for path in gone])
                cache.executemany("REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?)", fresh.values())
        return [NoteState(*row[:-1]) for path, row in (known | fresh).items() if path in stamps]

    def _state_of(self, note: Note) -> NoteState:
        values = values_of(note)
        return NoteState(note.path, key_of(note), self._standing(note), digest(values), values.date)

    def _standing(self, note: Note) -> str:
        is_withheld = note.is_private or self._context.settings.search.excludes(note.path)
        if note.front.is_broken and not is_withheld:
            return BROKEN  # Nothing of it is sent, but a slip in the front matter must not remove its row.
        is_new_version = not note.id and note.path.endswith(NEW_VERSION_SUFFIX)
        if is_new_version or not may_send(self._context, note, Destination.BITABLE):
            return KEPT_OUT
        if note.front.is_broken:
            return BROKEN
        return UNFETCHED if note.awaits_content else SHOWN


def key_of(note: Note) -> str:
    """Return the key that ties a note to its row: its id or, if it has none, a digest of its path."""
    return note.id or origin_id("path", note.path)

"""This module reads and writes the notes. Every change to a note's text goes through `Vault.edit`."""

import hashlib
import itertools
import os
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.events import Events, NoteChanged
from kbtray.core.i18n import tr
from kbtray.core.limits import check_size
from kbtray.core.loading import import_lock
from kbtray.core.paths import Folders
from kbtray.settings.notes import NoteSettings
from kbtray.storage.atomic import flush_folder, storage_errors, write_atomic
from kbtray.storage.file_swap import await_save
from kbtray.storage.locks import Lock
from kbtray.text.decoding import decode
from kbtray.text.folding import one_line
from kbtray.vault import listing
from kbtray.vault.aliases import alias_for, with_alias
from kbtray.vault.catalogue import Catalogue
from kbtray.vault.identity import ID, random_id
from kbtray.vault.last_scan import LastScan
from kbtray.vault.layout import VaultLayout
from kbtray.vault.names import Naming
from kbtray.vault.note import Draft, Edit, Note
from kbtray.vault.path_encoding import Root
from kbtray.vault.places import Places, is_named_by_kbtray
from kbtray.vault.relative_links import relinked
from kbtray.vault.rewriting import FrontMatterError
from kbtray.vault.saved_ids import SavedIds
from kbtray.vault.versions import Versions

LARGEST_NOTE = 100_000_000
_IN_USE = "vaults-in-use"
_SCAN_BATCH = 500
_RECHECKED_FILES = 20
_EDIT_SECONDS, _EDIT_TRIES = 2, 3  # An edit gives up only when both have run out.


class NoteGoneError(KbtrayError):
    """The note's file has been moved or deleted since its path was looked up."""


class NoteBusyError(PassingError):
    """Another program keeps changing the note's file, so the edit must be tried later."""

    def __init__(self, path: str) -> None:
        super().__init__(tr("Another program keeps changing {file}.", file=path))


def move_to_trash(file: Path) -> None:
    """Move any file to the system's trash. A note goes through `Vault.trash`."""
    with import_lock:  # On Linux it loads GLib's bindings where they are installed.
        from send2trash import send2trash  # noqa: PLC0415

    try:
        send2trash(file)
    except OSError as error:
        message = tr("{file} could not be moved to the trash: {cause}", file=file.name, cause=error.strerror)
        raise KbtrayError(message) from error


def roots_in_use(folders: Folders) -> list[Path]:
    """Return each folder that has been this computer's vault."""
    with storage_errors(folders.data):
        names = [mark.read_bytes() for mark in (folders.data / _IN_USE).glob("[!.]*")]
    return [Path(os.fsdecode(name)) for name in names if name]


def _refusal_to_edit(path: str, cause: FrontMatterError) -> KbtrayError:
    return KbtrayError(
        tr("The front matter of {file} was left as it is. {cause} Please correct it.", file=path, cause=cause)
    )


class Vault:
    """The Vault is the folder of notes, with the catalogue, the logs of saved ids and the earlier texts that go
    with it.

    Any thread or process may use one, while editors and sync tools change the same files.
    """

    def __init__(
        self, root: Path, folders: Folders, events: Events, settings: Callable[[], NoteSettings]
    ) -> None:
        self.root: Path = Root(root)
        key = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
        self.cache_folder = folders.cache / f"vault-{key}"
        in_use_mark = folders.data / _IN_USE / key
        self.layout = VaultLayout(root, in_use_mark, is_default=root == folders.default_vault)
        self.catalogue = Catalogue(self.cache_folder / "catalogue.sqlite", events)
        self.places = Places(self.root, self.layout, self.catalogue, settings)
        self.versions = Versions(folders.data / "versions")
        self._last_scan = LastScan(self.root, self.catalogue)
        self._events = events
        self._computer_file = folders.data / "computer"
        self._saved_ids: SavedIds | None = None
        self._saved_highlights: SavedIds | None = None
        self._threads = threading.RLock()
        self._processes = Lock(folders.data / "vault.lock")
        self._changed: list[str] = []

    @property
    def saved_ids(self) -> SavedIds:
        self.layout.check()
        self._saved_ids = self._saved_ids or SavedIds(self.layout.own_folder / "saved", self.computer)
        return self._saved_ids

    @property
    def saved_highlights(self) -> SavedIds:
        """Return the log of imported highlights. It is apart from the notes' log, whose every id gets a summary."""
        self.layout.check()
        folder = self.layout.own_folder / "highlights"
        self._saved_highlights = self._saved_highlights or SavedIds(folder, self.computer)
        return self._saved_highlights

    @property
    def computer(self) -> str:
        """Return this computer's name among those that share the vault. It is drawn at random on first use."""
        if not self._stored_name():
            with self.locked():
                if not self._stored_name():
                    write_atomic(self._computer_file, random_id().encode())
        return self._stored_name()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the vault's lock, which keeps out this computer's other threads and processes. It is re-entrant.

        Listeners may be slow, so the events for changed notes are published only after the lock is free.
        """
        changed: list[str] = []
        try:
            with self._threads, storage_errors(self.root), self._processes:
                self.layout.check()
                try:
                    yield
                finally:
                    if self._processes.lock_counter == 1:
                        changed, self._changed = self._changed, []
        finally:
            for path in dict.fromkeys(changed):
                self._events.publish(NoteChanged(path))

    def read(self, path: str) -> Note:
        if self._processes.is_locked:  # The caller will act on the text, so it must not be half saved.
            await_save(self.root / path)
        return Note(path, decode(self._bytes(path))[0])

    def find(self, note_id: str) -> Note | None:
        """Return the note with this id, or the one that it was folded into, wherever the user has moved it.

        A note that has left its catalogued place costs a scan of the vault. Look-ups of deleted notes share one
        scan, for as long as `LastScan` sees no note arrive.
        """
        paths = self.catalogue.paths_for(note_id)
        if note := self._read_holder(note_id, paths):
            return note
        if not paths and note_id not in self.saved_ids:
            return None
        self.catch_up(is_behind=bool(paths))
        return self._read_holder(note_id, self.catalogue.paths_for(note_id))

    def catch_up(self, *, is_behind: bool = False) -> None:
        """Have the catalogue list every note. A recent scan is trusted, unless the catalogue is known to be behind."""
        if not is_behind and self._last_scan.is_current():
            # A note that was read half saved has no id, and saving the rest does not change its folder's time.
            self.scan(self.catalogue.latest_without_id(_RECHECKED_FILES))
        else:
            last_scan = LastScan(self.root, self.catalogue)
            self.scan(on_folder=last_scan.add_folder)
            last_scan.finish()
            self._last_scan = last_scan

    def knows(self, note_id: str) -> bool:
        """Return whether this id was ever saved. Polls and imports ask, so that a deleted note stays deleted."""
        return note_id in self.saved_ids or bool(self.catalogue.paths_for(note_id))

    def create(self, note_id: str, kind: str, draft: Draft, collected_at: datetime | None = None) -> Note:
        """Write the note of a new capture, and log its id once the file is safely on disk."""
        collected_at = collected_at or datetime.now().astimezone()
        naming = Naming(note_id, collected_at, one_line(draft.title), str(draft.fields.get("source") or ""))
        status = str(draft.fields.get("status"))

        def text_at(path: str) -> str:
            placed = replace(draft, body=self.relinked(draft.body, path))
            traces = self.places.traces(naming, status, path)
            return Note.new(note_id, kind, placed, collected_at, path, traces).text

        def is_earlier_try(path: str) -> bool:
            return any(there.id == note_id and there.text == text_at(path) for there in self.read_all([path]))

        with self.locked():
            path = self.places.free_path(naming, status, is_earlier_try)
            is_there = (self.root / path).exists()  # An earlier try wrote it and was cut short.
            note = self._record(self.read(path)) if is_there else self.write_new(path, text_at(path))
            self.saved_ids.add(note_id, note.timestamp)
        return note

    def write_new(self, path: str, text: str) -> Note:
        return self.restore(path, text.encode(errors="replace"))

    def restore(self, path: str, data: bytes) -> Note:
        """Write these bytes as a new note. A file that is already there is never replaced."""
        with self.locked():
            if (self.root / path).exists():
                raise KbtrayError(tr("{file} already exists.", file=self.root / path))
            write_atomic(self.root / path, data)
            return self._record(Note(path, decode(data)[0]))

    def relinked(self, body: str, path: str) -> str:
        """Return the body with its links to attachments made for a note at this path."""
        return relinked(self.root, self.layout, body, path)

    def edit(self, path: str, change: Callable[[Note], Edit]) -> Note:
        """Make the edit that `change` returns for the note as it is on disk, and return the edited note.

        If an editor saves the file meanwhile, `change` is called again, so that both changes survive.
        """
        with self.locked():
            deadline = time.monotonic() + _EDIT_SECONDS
            for tries in itertools.count(1):
                await_save(self.root / path)
                before = self._bytes(path)
                text, encoding = decode(before)
                note = Note(path, text)
                try:
                    edited = note.edited(_with_title_as_alias(note, change(note)))
                except FrontMatterError as error:
                    raise _refusal_to_edit(path, error) from None
                if edited == text:
                    return note
                after = _encoded_like(before, text, edited, encoding)
                if write_atomic(self.root / path, after, only_if=before):
                    return self._record(Note(path, edited))
                if tries >= _EDIT_TRIES and time.monotonic() > deadline:
                    break
                time.sleep(0.02)
        raise NoteBusyError(path)

    def revert(self, note: Note, data: bytes) -> bool:
        """Give a file its earlier bytes, unless it has changed since `note` was read."""
        with self.locked():
            now = self._bytes(note.path)
            if decode(now)[0] != note.text or not write_atomic(self.root / note.path, data, only_if=now):
                return False
            self._record(Note(note.path, decode(data)[0]))
            return True

    def move(self, note: Note, path: str) -> Note:
        """Move a note and return it. If the new name is taken, the note stays where it is."""
        with self.locked():
            target = self.root / path
            if target.exists():
                return note
            target.parent.mkdir(parents=True, exist_ok=True)
            (self.root / note.path).rename(target)
            flush_folder(target.parent)
            self._changed.append(note.path)
            return self._record(self.read(path), instead_of=[note.path])

    def trash(self, path: str) -> bytes:
        """Move a note to the system's trash, and return the bytes with which `restore` can undo that."""
        with self.locked():
            data = self._bytes(path)
            if note_id := self.read(path).id:
                self.saved_ids.add(note_id)
            move_to_trash(self.root / path)
            self.catalogue.record(forget=[path])
            self._changed.append(path)
        return data

    def scan(
        self, paths: Collection[str] | None = None, on_folder: Callable[[str], None] | None = None
    ) -> dict[str, str]:
        """Bring the catalogue up to date with the files at these paths, or with all, and return their stamps."""
        self.layout.check()
        known = self.catalogue.stamps(paths)
        if paths is None:
            found = listing.walk(self.root, on_folder)
        else:
            found = {path: stamp for path in paths if (stamp := listing.stamp(self.root / path))}
        differing, missing = listing.differences(found, known)
        unavailable = tuple(path for path, stamp in differing.items() if stamp == listing.UNAVAILABLE)
        changed = sorted(item for item in differing.items() if item[1] != listing.UNAVAILABLE)
        for start in range(0, len(changed), _SCAN_BATCH):
            self.catalogue.record(read := list(self.read_many(changed[start : start + _SCAN_BATCH])))
            # The catalogue is not asked again, since a slower scan may just have put older stamps there.
            known.update((note.path, stamp) for note, stamp in read)
        if gone := [path for path in missing if not path.startswith(unavailable)]:
            self.layout.check()  # The drive may have been unplugged during the walk.
            gone = [path for path in gone if not listing.is_there(self.root, path)]
            self.catalogue.record(forget=gone)
        for path in gone:
            del known[path]
        return known

    def read_all(self, paths: Iterable[str]) -> list[Note]:
        """Return the notes at these paths, each once, skipping those that cannot be read just now."""
        return [note for note, _ in self.read_many([(path, "") for path in dict.fromkeys(paths)])]

    def read_many(self, stamped_paths: Collection[tuple[str, str]]) -> Iterator[tuple[Note, str]]:
        """Yield each note with the stamp that was given for it, skipping those that cannot be read just now."""
        for path, stamp in stamped_paths:
            with suppress(KbtrayError):
                yield Note(path, decode(self._bytes(path))[0]), stamp

    def _stored_name(self) -> str:
        """Return this computer's name, or an empty string if its file is missing or damaged."""
        with storage_errors(self._computer_file):
            name = self._computer_file.read_text("ascii", "replace") if self._computer_file.exists() else ""
        return name if ID.fullmatch(name) else ""

    def _read_holder(self, note_id: str, paths: list[str]) -> Note | None:
        """Return the note that still answers to this id, after a fresh look at its catalogued paths.

        Of several, this computer's own capture comes first: until twins are folded each computer keeps to its own,
        or a sync tool would see a conflict. A copy under another name is the user's, and comes last.
        """
        if not paths:
            return None
        await_save(self.root / paths[0])
        self.scan(paths)
        notes = []
        for path in self.catalogue.paths_for(note_id):
            with suppress(NoteGoneError):
                notes.append(self.read(path))
        if len(notes) > 1:
            notes.sort(key=is_named_by_kbtray, reverse=True)
            notes.sort(key=self.saved_ids.captured_here, reverse=True)
        return next(iter(notes), None)

    def _bytes(self, path: str) -> bytes:
        file = self.root / path
        try:
            check_size(file.stat().st_size, LARGEST_NOTE)
            return file.read_bytes()
        except FileNotFoundError as error:
            self.layout.check()
            raise NoteGoneError(tr("{file} has been moved or deleted.", file=path)) from error
        except OSError as error:
            raise PassingError(tr("Cannot read {file}: {cause}.", file=path, cause=error.strerror)) from error

    def _record(self, note: Note, instead_of: Collection[str] = ()) -> Note:
        self._changed.append(note.path)
        self.catalogue.record([(note, listing.stamp(self.root / note.path) or "0:0")], forget=instead_of)
        return note


def _with_title_as_alias(note: Note, edit: Edit) -> Edit:
    """Return the edit, extended so that a capture's alias follows its title."""
    if not (note.id and isinstance(title := edit.fields.get("title"), str)):
        return edit
    return replace(edit, fields=with_alias(note.front, edit.fields, alias_for(title, note.path, note.source)))


def _encoded_like(original: bytes, text: str, edited: str, encoding: str) -> bytes:
    """Return `edited` in the original's encoding, after the original's byte order mark."""
    if encoding in ("utf-16", "utf-32"):  # These names do not say the byte order, but the mark does.
        encoding += "-le" if original.startswith(b"\xff\xfe") else "-be"
    with suppress(UnicodeError):
        if original.endswith(before := text.encode(encoding)):
            return original.removesuffix(before) + edited.encode(encoding)
    message = tr("This note is not in UTF-8, and editing it could damage it. Save it as UTF-8 first.")
    raise KbtrayError(message)

"""This module moves notes to the trash, with everything that only they use, and can put it all back."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kbtray.capture.intake import Batch
from kbtray.capture.pages import stored_pages
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.jobs.kinds import Job
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.vault.catalogue import attachment_key, attachment_names
from kbtray.vault.edits import new_version_of
from kbtray.vault.note import Note
from kbtray.vault.store import Vault, move_to_trash


@dataclass
class Discarded:
    """A Discarded remembers the notes, files and jobs that went to the trash, so that `put_back` can restore them.

    It lives in memory, so nothing is left on disk outside the trash.
    """

    titles: list[str] = field(default_factory=list)
    notes: dict[str, bytes] = field(default_factory=dict)  # by path
    files: dict[Path, bytes] = field(default_factory=dict)  # attachments, stored pages and earlier texts
    jobs: list[Job] = field(default_factory=list)


def discard(context: Context, paths: Iterable[str]) -> Discarded:
    """Move these notes to the trash with their earlier texts and attachments, and drop their jobs and stored pages."""
    vault, discarded = context.vault, Discarded()
    notes: list[Note] = []
    for path in paths:
        with vault.locked():
            discarded.titles.append((main := vault.read(path)).title)
            for note in _with_new_version(vault, main):
                discarded.notes[note.path] = vault.trash(note.path)
                notes.append(note)
    # If the user has made a copy of a note, the copy has the same id and still needs whatever is kept under it.
    gone = [note for note in notes if not vault.catalogue.paths_with_id(note.id)]
    ids = [note.id for note in gone if note.id]
    discarded.jobs = context.ledger.about(ids)
    context.ledger.cancel(*ids)
    versions = [version for note in gone for version in vault.versions.of(note)]
    texts = [*notes, *(version.read() for version in versions)]
    with storage_errors(context.folders.data):
        for file in stored_pages.files_of(context, ids):
            discarded.files[file] = file.read_bytes()
            file.unlink()
        for file in {version.file for version in versions}:
            discarded.files[file] = file.read_bytes()
            move_to_trash(file)
    attachments = {name for note in texts for name in attachment_names(note)}
    discarded.files |= trash_unused_attachments(vault, attachments)
    return discarded


def undo_captures(context: Context, note_ids: Iterable[str]) -> Discarded:
    """Discard the notes of these captures. An earlier note into which one of them was folded stays."""
    notes = {note_id: context.vault.find(note_id) for note_id in note_ids}
    context.ledger.cancel(*(note_id for note_id, note in notes.items() if not note))
    return discard(context, [note.path for note_id, note in notes.items() if note and note.id == note_id])


def undo_batch(context: Context, batch: Batch) -> Discarded:
    """Stop making a batch's notes, and discard those that it has made. Links that were saved before stay."""
    with context.vault.locked():
        context.ledger.cancel(batch.key)
    saved_ids, copied_at = context.vault.saved_ids, batch.collected_at.timestamp()
    return undo_captures(context, [each for each in batch.ids if saved_ids.has_capture(each, copied_at)])


def put_back(context: Context, discarded: Discarded) -> None:
    """Restore the notes, files and jobs that `discard` removed."""
    vault = context.vault
    with vault.locked():
        for file, data in discarded.files.items():
            if not file.exists():
                write_atomic(file, data)
    for path, data in discarded.notes.items():
        vault.restore(path, data)
    context.ledger.add(*discarded.jobs)


def trash_unused_attachments(vault: Vault, names: set[str]) -> dict[Path, bytes]:
    """Move to the trash those of these attachments that no note or earlier text uses, and return their bytes."""
    if not names:
        return {}
    vault.scan()
    names = names.difference(*(attachment_names(version.read()) for version in vault.versions.all()))
    trashed = {}
    with vault.locked():
        for name in sorted(names):
            path = vault.layout.place(f"attachments/{name}")
            if (file := vault.root / path).is_file() and not vault.catalogue.paths_for(attachment_key(name)):
                trashed[file] = file.read_bytes()
                move_to_trash(file)
    return trashed


def _with_new_version(vault: Vault, note: Note) -> list[Note]:
    """Return the note and the `.new-version.md` file beside it, unless the user has written in that file."""
    if note.id and (vault.root / new_version_of(note.path)).exists():
        with suppress(KbtrayError):
            sibling = vault.read(new_version_of(note.path))
            if sibling.is_untouched and not sibling.highlights:
                return [note, sibling]
    return [note]

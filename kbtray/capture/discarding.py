"""Moving notes to the trash with everything that only they use, and putting it all back."""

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
    """All that `put_back` needs. It is held in memory, so nothing of the notes stays outside the trash."""

    titles: list[str] = field(default_factory=list)
    notes: dict[str, bytes] = field(default_factory=dict)  # by path
    files: dict[Path, bytes] = field(default_factory=dict)  # attachments, stored pages and earlier texts
    jobs: list[Job] = field(default_factory=list)


def discard(context: Context, paths: Iterable[str]) -> Discarded:
    vault, discarded = context.vault, Discarded()
    notes: list[Note] = []
    for path in paths:
        with vault.locked():
            discarded.titles.append((main := vault.read(path)).title)
            for note in _with_new_version(vault, main):
                discarded.notes[note.path] = vault.trash(note.path)
                notes.append(note)
    # A copy of a note has its id, and still needs whatever is kept under that.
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
    discarded.files |= trash_unused_attachments(
        vault, {name for note in texts for name in attachment_names(note)}
    )
    return discarded


def undo_captures(context: Context, note_ids: Iterable[str]) -> Discarded:
    """Discard the notes of these captures. One that was folded into an earlier note is no longer the capture's."""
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
    vault = context.vault
    with vault.locked():
        for file, data in discarded.files.items():
            if not file.exists():
                write_atomic(file, data)
    for path, data in discarded.notes.items():
        vault.restore(path, data)
    context.ledger.add(*discarded.jobs)


def trash_unused_attachments(vault: Vault, names: set[str]) -> dict[Path, bytes]:
    """Move those of these attachments to the trash that no note uses, nor any earlier text. Gives their bytes."""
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
    """The new version beside a note is part of it, unless the user has written in that too."""
    if note.id and (vault.root / new_version_of(note.path)).exists():
        with suppress(KbtrayError):
            if (sibling := vault.read(new_version_of(note.path))).is_untouched:
                return [note, sibling]
    return [note]

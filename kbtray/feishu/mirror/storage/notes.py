"""This module places and writes a document's note, without touching what the user has written in it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from kbtray.feishu.api.shapes import local_time
from kbtray.feishu.mirror.links import NOTE_TYPE, document_id
from kbtray.feishu.mirror.model import DocumentRecord, ListedDocument
from kbtray.vault.edits import new_version_of, offer_fields, repair_links, swap_text, write_content
from kbtray.vault.names import WINDOWS_DEVICE, slug
from kbtray.vault.note import Draft, Note
from kbtray.vault.store import Vault

FOLDER = "feishu"
_MOST_FOLDERS = 8
_FOLDER_BYTES = 60


def home_of(vault: Vault, entry: ListedDocument) -> str:
    """Return the path that a document's place in its tree gives its note. Titles repeat, so it ends in part of the
    id.
    """
    folders = [slug(name, _FOLDER_BYTES) or "_" for name in entry.folders[:_MOST_FOLDERS]]
    folders = [f"{name}_" if WINDOWS_DEVICE.fullmatch(name) else name for name in folders]
    name = "-".join(filter(None, [slug(entry.title), document_id(entry.token)[:6]]))
    return vault.layout.place("/".join([FOLDER, *folders, f"{name}.md"]))


def follow_tree(vault: Vault, note: Note, old_home: str, home: str) -> Note:
    """Move a note to its new home, and repair the links to it. One that the user has moved stays where it is."""
    is_unmoved = note.path == old_home if old_home else vault.places.is_at_home(note)
    if note.path == home or not is_unmoved:
        return note
    moved = vault.move(note, home)
    if moved.path == home:
        repair_links(vault, moved, note.path)
        if (vault.root / new_version_of(note.path)).exists():
            vault.move(vault.read(new_version_of(note.path)), new_version_of(home))
        with suppress(OSError):  # This ends at the first folder that is not empty.
            for folder in PurePosixPath(note.path).parents[:-1]:
                (vault.root / folder).rmdir()
    return moved


def create_note(vault: Vault, record: DocumentRecord, body: str) -> Note:
    draft = Draft(record.entry.title, body, _fields(record))
    note = vault.write_new(record.path, Note.new(record.note_id, NOTE_TYPE, draft, record.collected_at).text)
    vault.saved_ids.add(record.note_id)
    return note


def update_note(
    vault: Vault, note: Note, record: DocumentRecord, body: str, addresses: Mapping[str, str]
) -> None:
    """Bring a note up to date. `record.written` and `record.addresses` must still describe the previous writing.

    If the user has edited the note, new content goes into a second version beside it.
    """
    fields = _fields(record)
    if not record.written:
        fields["type"] = NOTE_TYPE
    else:
        del fields["private"]  # The user may have removed the mark.
    if note.is_untouched or note.awaits_content:
        write_content(vault, note.path, Draft(record.entry.title, body, fields))
        return
    # A picture that has arrived, or a document that has moved, is no reason for a second version.
    swaps = {old: addresses[key] for key, old in record.addresses.items() if addresses.get(key, old) != old}
    for path in (note.path, new_version_of(note.path)):
        if swaps and (vault.root / path).exists():
            swap_text(vault, path, swaps)
    offer_fields(vault, note.path, fields)
    if record.written != record.digest:
        write_content(vault, note.path, Draft(record.entry.title, body))


def _fields(record: DocumentRecord) -> dict[str, object]:
    return {
        "source": record.entry.url,
        "keywords": record.keywords,
        "private": True,
        "doc_id": record.entry.token,
        "owner": record.owner or None,
        "modified_at": local_time(record.changed_at) if record.changed_at else None,
        "feishu_state": record.entry.absence or None,
    }

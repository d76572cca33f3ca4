"""This module folds twins into one note. Twins are two notes that prove to be captures of the same thing.

They come about when one link redirects to another, or when two computers save the same link.
"""

import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePosixPath

from kbtray.core.errors import KbtrayError
from kbtray.vault.aliases import keeping_as_alias
from kbtray.vault.edits import (
    annotate,
    offer_fields,
    relink_attachments,
    repair_links,
    title_for,
    write_content,
)
from kbtray.vault.fields import has_fingerprint
from kbtray.vault.joining import joined
from kbtray.vault.note import PENDING, Draft, Edit, Note
from kbtray.vault.places import is_named_by_kbtray
from kbtray.vault.rewriting import FrontMatterError
from kbtray.vault.store import NoteBusyError, Vault

_FINISHING_SECONDS = 300  # how long a new note's jobs are given to fetch its page and images


def fold(vault: Vault, first: Note, second: Note) -> Note:
    """Fold two notes into the earlier, and return it. If either has broken front matter, both stay as they are.

    Every title, date and word reaches the note that stays, and only then does the other go to the trash.
    """
    with vault.locked():
        keep, drop = in_order(vault.read(first.path), vault.read(second.path))
        if keep.front.is_broken or drop.front.is_broken:
            return first
        keep = absorb(vault, keep, drop)
        retire(vault, keep, drop)
        return keep


def is_kbtrays_file(vault: Vault, note: Note) -> bool:
    """Return whether kbtray made this file. The user's copy of a capture has the same id, but does not count."""
    if not note.id:
        return False
    holders = vault.catalogue.paths_with_id(note.id)
    if holders == [note.path]:
        return True
    named = [holder.path for holder in vault.read_all(holders) if is_named_by_kbtray(holder)]
    return note.path == min(named, key=len, default="")


def fold_repeated_ids(vault: Vault, note_ids: Iterable[str]) -> None:
    """Fold the notes that two computers made with one id. A copy that the user or a sync tool made is left alone."""
    for note_id in note_ids:
        paths = vault.catalogue.paths_for(note_id)
        holders = vault.read_all(paths) if len(paths) > 1 else []
        notes = [note for note in holders if note.id == note_id and is_named_by_kbtray(note)]
        try:
            for other in notes[1:]:
                if _are_ready_to_fold(vault, *in_order(notes[0], other)):
                    notes[0] = fold(vault, notes[0], other)
        except (KbtrayError, FrontMatterError):
            continue  # Both notes are still whole, and the next scan tries again.


def fold_finished_twins(vault: Vault) -> None:
    """Fold the twins that were left alone while their jobs ran. No later change to them would prompt it."""
    recent = vault.catalogue.collected(time.time() - 2 * _FINISHING_SECONDS, time.time() - _FINISHING_SECONDS)
    fold_repeated_ids(vault, (entry.id for entry in recent))


def note_to_join(vault: Vault, note_id: str, captured_at: datetime) -> Note | None:
    """Return the note that a new capture of this id should add to, if there is one.

    A note that another computer is still finishing is not returned. The capture makes a twin, which is folded
    later.
    """
    note = vault.find(note_id)
    if not note or note.id != note_id or note.timestamp == int(captured_at.timestamp()):
        return note
    return None if _is_being_finished(note) and not vault.saved_ids.captured_here(note) else note


def in_order(*notes: Note) -> list[Note]:
    """Sort the notes so that the one to keep comes first. The order is the same on every computer.

    Within one second, a note that was reached directly is preferred to one that a redirect led to.
    """

    def rank(note: Note) -> tuple[float, bool, str, bool, str]:
        return note.timestamp, note.awaits_content, note.status, bool(note.get("urls")), note.path

    return sorted(notes, key=rank)


def absorb(vault: Vault, keep: Note, drop: Note) -> Note:
    """Give `keep` all that `drop` has, and leave `drop` as it is."""
    if drop.is_private:  # This comes first, so that private words are never in an unmarked note.
        keep = annotate(vault, keep.path, private=True)
    has_better_text = keep.status and not drop.awaits_content and keep.status != drop.status
    if has_better_text and drop.is_untouched and not keep.is_from_browser:
        # Its first title, which came from an app's share text, is about to be replaced, so it becomes an alias.
        is_first_title = not (keep.is_titled_by_address or has_fingerprint(keep.front, "title"))
        if is_first_title and title_for(keep, drop.title) != keep.title:
            keep = vault.edit(keep.path, lambda note: Edit(keeping_as_alias(note.front, note.title)))
        draft = Draft(drop.title, drop.bare_body, {"status": drop.status or None, "redirected_to": None})
        keep = write_content(vault, keep.path, draft)
    vault.edit(keep.path, lambda note: joined(note, drop))
    keep = relink_attachments(vault, keep.path)
    if keep.awaits_content and not drop.awaits_content:  # `joined` has just brought the content in.
        keep = offer_fields(vault, keep.path, {"status": None, "error": None, "redirected_to": None})
    return keep


def retire(vault: Vault, keep: Note, drop: Note) -> None:
    """Point the links to `drop` at `keep`, and move `drop` to the trash unless it has changed since it was read."""
    repair_links(vault, keep, drop.path)
    if vault.read(drop.path).text != drop.text:  # An editor has saved words that `keep` does not have.
        raise NoteBusyError(drop.path)
    vault.trash(drop.path)


def _are_ready_to_fold(vault: Vault, keep: Note, drop: Note) -> bool:
    """Return whether this computer may fold the twins now.

    A sync tool reports a conflict if two computers change one file, so a new note is left to the computer that made
    it.
    """
    has_same_name = PurePosixPath(keep.path).name == PurePosixPath(drop.path).name
    if has_same_name and keep.collected_at == drop.collected_at:
        return False  # One of them is the user's copy in another folder.
    if not vault.saved_ids.is_shared(keep.id):
        return True
    is_theirs_to_change = _is_new(keep) and vault.saved_ids.is_anothers_twin(keep)
    if is_theirs_to_change and keep.edited(joined(keep, drop)) != keep.text:
        return False
    return not (_is_being_finished(keep) or _is_being_finished(drop))


def _is_new(note: Note) -> bool:
    return abs(time.time() - note.timestamp) < _FINISHING_SECONDS


def _is_being_finished(note: Note) -> bool:
    return _is_new(note) and (note.status == PENDING or note.has_remote_images)

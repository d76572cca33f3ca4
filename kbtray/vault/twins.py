"""Two notes that prove to be one are folded into the earlier."""

import re
import time
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePosixPath

from kbtray.errors import KbtrayError
from kbtray.text.markdown import escape, fenced
from kbtray.vault.catalogue import own_addresses
from kbtray.vault.edits import merge_remarks, merge_tags, repair_links, write_content
from kbtray.vault.front_matter import BrokenFrontMatterError
from kbtray.vault.identity import link_id
from kbtray.vault.names import is_capture_name
from kbtray.vault.note import PENDING, Draft, Edit, Note
from kbtray.vault.store import NoteBusyError, Vault

_FINISHING_SECONDS = 300
_REMOTE_IMAGE = re.compile(r"!\[[^\]\[]*\]\(https?:")
_CONTENT_KEYS = ("keywords", "author", "published", "canonical", "summary")
LINK_KEYS = ("links", "shared_in")
_OWN_KEYS = {
    *LINK_KEYS,
    *_CONTENT_KEYS,
    *("id", "title", "type", "source", "collected_at", "tags", "remark", "urls", "status", "error"),
    *("content_hash", "via", "private", "suggested_tags"),
}


def fold(vault: Vault, first: Note, second: Note) -> Note:
    """Every word of the user's reaches the note that stays, and only then does the other go to the trash."""
    with vault.locked():
        keep, drop = in_order(vault.read(first.path), vault.read(second.path))
        if keep.front.is_broken or drop.front.is_broken:
            return first
        keep = absorb(vault, keep, drop)
        retire(vault, keep, drop)
        return keep


def fold_repeated_ids(vault: Vault, note_ids: Iterable[str]) -> None:
    """Two computers saved the same thing. A copy that the user or a sync tool made is left alone."""
    for note_id in note_ids:
        paths = [path for path in vault.catalogue.paths_for(note_id) if is_capture_name(path, note_id)]
        try:
            notes = [vault.read(path) for path in paths] if len(paths) > 1 else []
            for other in notes[1:]:
                if other.id == notes[0].id and _are_ready_to_fold(vault, *in_order(notes[0], other)):
                    notes[0] = fold(vault, notes[0], other)
        except (KbtrayError, BrokenFrontMatterError):
            continue  # both notes are still whole, and the next scan tries again


def fold_latecomers(vault: Vault) -> None:
    """Twins that were left alone while they were being finished, and have not changed since."""
    recent = vault.catalogue.collected(time.time() - 2 * _FINISHING_SECONDS, time.time() - _FINISHING_SECONDS)
    fold_repeated_ids(vault, (entry.id for entry in recent))


def note_to_join(vault: Vault, note_id: str, captured_at: datetime) -> Note | None:
    """The note that a capture adds to. While another computer is finishing it, a twin is made and folded later."""
    note = vault.find(note_id)
    if not note or note.id != note_id or note.timestamp == int(captured_at.timestamp()):
        return note
    return None if _is_being_finished(note) and not vault.saved_ids.captured_here(note) else note


def in_order(*notes: Note) -> list[Note]:
    """The one to keep comes first, and is the same on every computer."""
    return sorted(notes, key=lambda note: (note.timestamp, note.awaits_content, note.status, note.path))


def absorb(vault: Vault, keep: Note, drop: Note) -> Note:
    if keep.status and not drop.awaits_content and drop.is_untouched and keep.status != drop.status:
        content = {key: drop.front.verbatim(key) for key in _CONTENT_KEYS if key in drop.front.spans}
        draft = Draft(drop.title, drop.body, {**content, "status": drop.status or None})
        keep = write_content(vault, keep.path, draft)
    return vault.edit(keep.path, lambda note: _with_the_words_of(note, drop))


def retire(vault: Vault, keep: Note, drop: Note) -> None:
    repair_links(vault, keep, drop.path)
    if vault.read(drop.path).text != drop.text:  # an editor has saved words that `keep` does not have
        raise NoteBusyError(drop.path)
    vault.trash(drop.path)


def _are_ready_to_fold(vault: Vault, keep: Note, drop: Note) -> bool:
    if (
        keep.collected_at == drop.collected_at
        and PurePosixPath(keep.path).name == PurePosixPath(drop.path).name
    ):
        return False  # the user's copy in another folder
    if not vault.saved_ids.is_shared(keep.id):
        return True
    # A sync tool makes a conflict of changes to one file on two computers, and a new note's own still has jobs.
    is_theirs_to_change = _is_new(keep) and vault.saved_ids.is_anothers_twin(keep)
    if is_theirs_to_change and keep.edited(_with_the_words_of(keep, drop)) != keep.text:
        return False
    return not (_is_being_finished(keep) or _is_being_finished(drop))


def _is_new(note: Note) -> bool:
    return abs(time.time() - note.timestamp) < _FINISHING_SECONDS


def _is_being_finished(note: Note) -> bool:
    return _is_new(note) and (note.status == PENDING or bool(_REMOTE_IMAGE.search(note.body)))


def _with_the_words_of(keep: Note, drop: Note) -> Edit:
    known = {link_id(url) for url in own_addresses(keep)}
    urls = [*keep.items("urls"), *(url for url in own_addresses(drop) if link_id(url) not in known)]
    before_and_after: dict[str, tuple[object, object]] = {
        "tags": (keep.tags, merge_tags(keep.tags, drop.tags)),
        "remark": (keep.get("remark"), merge_remarks(keep.get("remark"), drop.get("remark"))),
        "urls": (keep.items("urls"), urls),
        **{
            key: (keep.items(key), list(dict.fromkeys(keep.items(key) + drop.items(key))))
            for key in LINK_KEYS
        },
        "private": (keep.is_private, keep.is_private or drop.is_private),
    }
    # A key that gains nothing is left as it was written.
    fields = {key: after for key, (before, after) in before_and_after.items() if after != before}
    additions = []
    if not drop.is_untouched:
        additions += [f"## {escape(drop.title)}"] * (drop.title != keep.title) + [drop.body]
        if keep.awaits_content and not drop.awaits_content:
            fields |= {"status": None, "error": None}
    for key in [key for key in drop.front.spans if key not in _OWN_KEYS]:
        if key not in keep.front.spans:
            fields[key] = drop.front.verbatim(key)
        elif keep.front.verbatim(key).split() != drop.front.verbatim(key).split():
            additions.append(fenced(drop.front.verbatim(key), "yaml"))
    additions = [addition for addition in additions if addition not in keep.body]
    return Edit(fields, "\n\n".join([keep.body, *additions]) if additions else None)

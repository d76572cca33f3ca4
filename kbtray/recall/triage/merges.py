"""This module finds near-duplicates to offer for merging, merges them, and can take a merge back."""

from contextlib import suppress
from dataclasses import dataclass

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.index.search.searcher import Searcher
from kbtray.index.similar.near_duplicates import copies_of
from kbtray.jobs.state import StateKey
from kbtray.vault import twins
from kbtray.vault.edits import annotate, swap_text
from kbtray.vault.note import Edit, Note
from kbtray.vault.store import Vault

_DISMISSED = StateKey("dismissed_merges", list[list[str]], [])
_REWRITTEN_KINDS = ("feishu_doc", "digest")  # kbtray writes these again, which would undo a merge.


@dataclass(frozen=True)
class FinishedMerge:
    """This records a merge that has been made, with all that `undo` needs."""

    kept: Note  # as it was before
    merged: Note
    dropped: Note
    originals: dict[str, bytes]  # both files, by path
    relinked: dict[str, dict[str, str]]  # These replacements restore each note's links to the dropped one.

    @property
    def path(self) -> str:
        return self.merged.path


def near_duplicate_of(context: Context, searcher: Searcher, path: str) -> Hit | None:
    """Return a note that this one could be merged with, unless the user has dismissed the pair."""
    pairs = (_offer(context, searcher, path, other) for other in copies_of(searcher.db, path))
    return next((other for _, other in filter(None, pairs)), None)


def suggestions(context: Context, searcher: Searcher, limit: int = 20) -> list[tuple[Hit, Hit]]:
    """Return pairs to merge from the whole vault, the newest first. No note is in two of them."""
    pairs: list[tuple[Hit, Hit]] = []
    taken: set[str] = set()
    for paths in searcher.near_copies():
        if len(pairs) == limit:
            break
        if taken.isdisjoint(paths) and (pair := _offer(context, searcher, *paths)):
            pairs.append(pair)
            taken.update(paths)
    return pairs


def dismiss(context: Context, path: str, other_path: str) -> None:
    """Never offer this pair again."""
    pair = _name_of_pair(context.vault, path, other_path)
    context.state.set(_DISMISSED, [*context.state.get(_DISMISSED), pair])


def offer_again(context: Context, path: str, other_path: str) -> None:
    """Let a dismissed pair be suggested for merging again."""
    pair = _name_of_pair(context.vault, path, other_path)
    context.state.set(_DISMISSED, [other for other in context.state.get(_DISMISSED) if other != pair])


def merge(context: Context, path: str, other_path: str) -> FinishedMerge:
    """Merge two notes. The earlier one stays and gains whatever only the other has, and the other goes to the trash."""
    vault = context.vault
    with vault.locked():
        notes = [vault.read(path), vault.read(other_path)]
        if path == other_path or not all(_may_merge(vault, note) for note in notes):
            raise KbtrayError(tr("Only two different, complete notes that kbtray saved can be merged."))
        originals = {note.path: (vault.root / note.path).read_bytes() for note in notes}
        kept, dropped = twins.in_order(*notes)
        # The kept note may be sent where the user's own files may not, and it is about to gain the words of one.
        if dropped.is_own_file and not kept.is_own_file:
            annotate(vault, kept.path, private=True)
        merged = twins.absorb(vault, vault.read(kept.path), dropped)
        linking = [note for note in map(vault.find, dropped.items("links")) if note]
        twins.retire(vault, merged, dropped)
        relinked = {note.id: _swaps_back(vault.find(note.id) or note, note) for note in linking}
        return FinishedMerge(kept, merged, dropped, originals, relinked)


def undo(context: Context, done: FinishedMerge) -> None:
    """Put both notes back as they were. If the merged one has been edited since, it keeps those edits."""
    vault = context.vault
    with vault.locked():
        vault.restore(done.dropped.path, done.originals[done.dropped.path])
        if (vault.root / done.path).exists():
            if not vault.revert(done.merged, done.originals[done.path]):
                vault.edit(done.path, lambda note: _without_gains(note, done))
            dismiss(context, done.path, done.dropped.path)
        for note_id, swaps in done.relinked.items():
            with suppress(KbtrayError):  # If this fails, its link still leads to a note with the same text.
                if note := vault.find(note_id):
                    swap_text(vault, note.path, swaps)


def _without_gains(note: Note, done: FinishedMerge) -> Edit:
    """Return the edit that removes the dropped note's addresses and links, which must lead to that note again."""
    fields = {}
    for key in ("urls", "links", "shared_in", "aliases", "also_collected_at"):
        if gained := set(done.merged.items(key)) - set(done.kept.items(key)):
            fields[key] = [item for item in note.items(key) if item not in gained] or None
    return Edit(fields)


def _swaps_back(after: Note, before: Note) -> dict[str, str]:
    """Return the swaps that undo a note's relinking.

    They cover the whole body or else whole lines, not single links, since it may have linked to the kept note too.
    """
    lines = zip(after.body.split("\n"), before.body.split("\n"), strict=False)
    return {new: old for new, old in [(after.body, before.body), *lines] if new != old and "](" in new}


def _offer(context: Context, searcher: Searcher, path: str, other_path: str) -> tuple[Hit, Hit] | None:
    """Return the hits of two near-duplicates, if they may be merged and the user has not dismissed the pair."""
    vault, own, other = context.vault, searcher.hit(path), searcher.hit(other_path)
    if not (own and other) or _name_of_pair(vault, path, other_path) in context.state.get(_DISMISSED):
        return None
    mergeable = [note for note in vault.read_all([path, other_path]) if _may_merge(vault, note)]
    return (own, other) if len(mergeable) == 2 else None


def _may_merge(vault: Vault, note: Note) -> bool:
    if note.status or note.front.is_broken or note.kind in _REWRITTEN_KINDS:
        return False
    return twins.is_kbtrays_file(vault, note)


def _name_of_pair(vault: Vault, *paths: str) -> list[str]:
    """Return the name under which a dismissed pair is stored. It uses ids where it can, so as to outlive a move."""
    return sorted(next(iter(vault.catalogue.ids_of([path])), path) for path in paths)

"""This module carries out what the user decides about a note. Each function returns a function that undoes it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kbtray.capture import discarding
from kbtray.context import Context
from kbtray.recall.history import KEPT, OPENED, History
from kbtray.recall.summaries.tags import accept_suggested_tags
from kbtray.vault import edits
from kbtray.vault.fields import MergeRule, field_of
from kbtray.vault.note import REVIEW, Edit, Note
from kbtray.vault.rewriting import Verbatim
from kbtray.vault.store import Vault

Undo = Callable[[], object]


def annotate(context: Context, path: str, **changes: Any) -> Undo:
    """Change a note's tags, title or marks. `edits.annotate` names the changes."""
    return _undoably(context.vault, path, partial(edits.annotate, **changes))


def accept_suggestion(context: Context, path: str, tag: str) -> Undo:
    return _undoably(context.vault, path, partial(accept_suggested_tags, only=tag))


def mark_read(context: Context, path: str) -> Undo:
    """Write `read: true` into a note, so that other computers know too.

    A short page is kept as well, and so is a note whose `read` holds something of the user's own.
    """
    undo_marking = annotate(context, path, read=True)
    note = context.vault.read(path)
    if note.is_read and note.status != REVIEW:
        return undo_marking
    return _both(keep(context, path), undo_marking)


def keep(context: Context, path: str) -> Undo:
    """Keep a note: a short page leaves review, and a note that was never revisited is not listed again."""
    vault, history = context.vault, context.shared(History)
    was_in_review = vault.read(path).status == REVIEW
    note = edits.accept_review(vault, path)
    visit = history.record(note, KEPT)

    def undo() -> None:
        history.forget(visit)
        if was_in_review:
            with vault.locked():
                now = vault.edit(_now_at(vault, note), lambda _: Edit({"status": REVIEW}))
                if now.path == note.path != path:
                    edits.move_note(vault, now, path)

    return undo


def add_thought(context: Context, path: str, thought: str) -> Undo:
    """Add to a note's remark, which counts as coming back to the note."""
    history, undo_remark = context.shared(History), annotate(context, path, remark=thought)
    visit = history.record(context.vault.read(path), OPENED)
    return _both(partial(history.forget, visit), undo_remark)


def trash(context: Context, *paths: str) -> Undo:
    notes = context.vault.read_all(paths)
    discarded = discarding.discard(context, paths)
    for note in notes:
        context.shared(History).remember_place(note, None)
    return partial(discarding.put_back, context, discarded)


def _both(first: Undo, second: Undo) -> Undo:
    def undo() -> None:
        first()
        second()

    return undo


def _undoably(vault: Vault, path: str, change: Callable[[Vault, str], object]) -> Undo:
    """Make a change to a note's front matter.

    Undoing it brings back the very bytes that the file had. If the note has been edited since, those edits stay.
    """
    with vault.locked():
        before, original = vault.read(path), (vault.root / path).read_bytes()
        change(vault, path)
        after = vault.read(path)

    def undo() -> None:
        if after.text == before.text:
            return
        now_at = _now_at(vault, after)
        # A different body means that an editor saved the note in the midst of the change.
        if after.body != before.body or not vault.revert(Note(now_at, after.text), original):
            vault.edit(now_at, lambda now: Edit(_taken_back(before, after, now)))

    return undo


def _taken_back(before: Note, after: Note, now: Note) -> dict[str, object]:
    """Return the changes that take back one edit of the front matter, and leave whatever was written after it."""
    changes: dict[str, object] = {}
    for key in {**before.front.values, **after.front.values}:
        old, new, present = (note.front.values.get(key) for note in (before, after, now))
        merge = field_of(key).merge
        if old == new:
            continue
        if present == new:
            changes[key] = None if old is None else Verbatim(before.front.source_of(key))
        elif merge is MergeRule.LINES:
            changes[key] = now.get(key).replace(after.get(key), before.front.as_typed(key), 1).strip() or None
        elif merge in (MergeRule.ITEMS, MergeRule.TAGS):
            had, has = before.items(key), after.items(key)
            kept = [item for item in now.items(key) if item in had or item not in has]
            changes[key] = kept + [item for item in had if item not in has and item not in kept]
    return changes


def _now_at(vault: Vault, note: Note) -> str:
    """Return the note's path, which may have changed since it was read. A copy with the same id is another note."""
    if not note.id or (vault.root / note.path).exists():
        return note.path
    return (vault.find(note.id) or note).path

"""This module carries out the decisions of the review window. Each function returns a function that undoes it."""

from collections.abc import Callable
from functools import partial

from kbtray.capture import discarding
from kbtray.context import Context
from kbtray.recall.history import KEPT, OPENED, History
from kbtray.vault import edits
from kbtray.vault.note import REVIEW, Edit, Note
from kbtray.vault.store import Vault

Undo = Callable[[], object]


def mark_read(context: Context, path: str) -> Undo:
    """Keep a note, and write `read: true` into it so that other computers know too."""
    vault = context.vault
    note = vault.read(path)
    before = note.get("read").lower()
    is_ours = bool(note.id) and before in ("", "false")  # Any other value is the user's own.
    note = vault.edit(path, lambda _: Edit({"read": True} if is_ours else {}))
    undo_keeping = keep(context, path, OPENED)

    def undo() -> None:
        undo_keeping()
        if is_ours:
            vault.edit(_now_at(vault, note), lambda _: Edit({"read": False if before else None}))

    return undo


def keep(context: Context, path: str, how: str = KEPT) -> Undo:
    """Keep a note: a short page leaves review, and a note that was never revisited is not listed again."""
    vault, history = context.vault, context.shared(History)
    was_in_review = vault.read(path).status == REVIEW
    note = edits.accept_review(vault, path)
    visit = history.record(note, how)

    def undo() -> None:
        history.forget(visit)
        if was_in_review:
            with vault.locked():
                now = vault.edit(_now_at(vault, note), lambda _: Edit({"status": REVIEW}))
                if now.path == note.path != path:
                    edits.repair_links(vault, vault.move(now, path), now.path)

    return undo


def add_thought(context: Context, path: str, thought: str) -> Undo:
    """Add to a note's remark. Undoing it leaves whatever the user has written there since."""
    vault, history = context.vault, context.shared(History)
    before = vault.read(path).front.as_typed("remark")
    note = edits.annotate(vault, path, remark=thought)
    visit = history.record(note, OPENED)

    def without_thought(now: Note) -> Edit:
        return Edit({"remark": now.get("remark").replace(note.get("remark"), before, 1).strip() or None})

    def undo() -> None:
        history.forget(visit)
        vault.edit(_now_at(vault, note), without_thought)

    return undo


def trash(context: Context, path: str) -> Undo:
    return partial(discarding.put_back, context, discarding.discard(context, [path]))


def _now_at(vault: Vault, note: Note) -> str:
    """Return the note's path, which may have changed since it was read."""
    return (vault.find(note.id) or note).path if note.id else note.path

"""This module keeps track of the messages that could be read only in part.

Such a message's note has a placeholder for each missing part. The state counts the tries that it has cost, so that
kbtray stops asking for what Feishu will never give. A whole copy in the history is taken even after that.
"""

import re
from collections.abc import Collection, Sequence

import msgspec

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.refusals import RefusalError, SetupError
from kbtray.feishu.inbox.cards import is_upgrade_request
from kbtray.feishu.inbox.fetching import LeftOutError
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.rendering import BUNDLE_KEY, PART_KEY, part_key
from kbtray.feishu.inbox.writer import UNFINISHED, placeholder, placeholders_in
from kbtray.feishu.note_text import label
from kbtray.jobs.state import StateKey
from kbtray.vault.edits import new_version_of, relative_link, swap_text
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

_MOST_TRIES = 12
_ANSWERED_TRY = 4  # It counts as so many, since it used the quota and Feishu is unlikely to answer otherwise.
_MISSING = re.compile(rf"{re.escape(UNFINISHED)}({BUNDLE_KEY}|{PART_KEY}[^\s()]*)\)")


class _Tries(msgspec.Struct, frozen=True):
    """_Tries counts the failures to read one edit of a message. It is stored, so its fields must not be renamed."""

    edited_ms: int = 0
    count: int = 0


_TRIES = StateKey("feishu.unfinished.{}", _Tries, _Tries())


def versions_of(vault: Vault, note: Note | None) -> list[Note]:
    """Return the note, and its new version if there is one because the user had edited the note."""
    if not note:
        return []
    sibling = new_version_of(note.path)
    return [note, vault.read(sibling)] if (vault.root / sibling).exists() else [note]


def missing_parts(vault: Vault, note: Note) -> set[str]:
    """Return the keys of the placeholders that stand for unread parts of the message."""
    return {key for version in versions_of(vault, note) for key in _MISSING.findall(version.body)}


def is_awaited(context: Context, note: Note, message: Message) -> bool:
    """Say whether the note lacks some of its message. The user may have removed the placeholder that shows it."""
    return f"{UNFINISHED}{part_key(message)})" in note.body or bool(
        context.state.get(_TRIES.of(note.id)).count
    )


def count_stubs(note: Note) -> int:
    """Count the places where an earlier kbtray took Feishu's stand-in for the content. An edited note has none."""
    lines = "\n".join(line.lstrip("> ") for line in note.bare_body.split("\n"))
    count = lines.count("```json\n{}\n```") + sum(map(is_upgrade_request, lines.split("\n")))
    return count if count and note.is_untouched else 0


def is_poorer(vault: Vault, note: Note, message: Message, missing: Collection[str]) -> bool:
    """Say whether a copy that lacks these parts may lack something that the note has."""
    whole, lacked = {BUNDLE_KEY, part_key(message)}, missing_parts(vault, note)
    if whole.intersection(missing):
        return True
    return not (whole & lacked) and len(set(missing) - lacked) > count_stubs(note)


def has_given_up(context: Context, message: Message) -> bool:
    return _tries_at(context, message) >= _MOST_TRIES


def count_try(context: Context, message: Message, failures: Sequence[KbtrayError]) -> KbtrayError | None:
    """Record a try that left parts missing. Return the error that brings another, or None if this was the last."""
    count = _tries_at(context, message)
    wait = next((failure for failure in failures if isinstance(failure, WaitError)), None)
    if wait:
        count = max(count, 1)
    elif failures:
        count += _ANSWERED_TRY if all(isinstance(failure, LeftOutError) for failure in failures) else 1
    else:
        count = _MOST_TRIES
    context.state.set(_TRIES.of(message.note_id), _Tries(message.edited_ms, count))
    if wait or count >= _MOST_TRIES:
        return wait
    # A refusal that kbtray does not know may pass, so the ledger is to try again by itself.
    is_unknown = isinstance(failures[0], RefusalError) and not isinstance(failures[0], SetupError)
    return PassingError(str(failures[0])) if is_unknown else failures[0]


def forget_tries(context: Context, note_id: str) -> None:
    context.state.reset(_TRIES.of(note_id))


def show_as_given_up(vault: Vault, note: Note) -> None:
    words = tr("Feishu does not let kbtray read this. Open it in Feishu")
    for key in missing_parts(vault, note):
        for version in versions_of(vault, note):
            replace_placeholder(vault, version, key, placeholder(words, key))


def clear_placeholders(vault: Vault, note: Note, keys: Collection[str]) -> None:
    """Mark these parts as read in a note that kept its text because the user had edited it."""
    for key in keys:
        own, *siblings = versions_of(vault, vault.read(note.path))
        pointer = ""
        for sibling in siblings:
            pointer = (
                f"[{label(tr('The rest is in the new version'))}]({relative_link(own.path, sibling.path)})"
            )
            replace_placeholder(vault, sibling, key, "")
        replace_placeholder(vault, own, key, pointer)


def replace_placeholder(vault: Vault, note: Note, key: str, markdown: str) -> None:
    swap_text(vault, note.path, dict.fromkeys(placeholders_in(note.body, key), markdown))


def _tries_at(context: Context, message: Message) -> int:
    tries = context.state.get(_TRIES.of(message.note_id))
    return tries.count if tries.edited_ms >= message.edited_ms else 0

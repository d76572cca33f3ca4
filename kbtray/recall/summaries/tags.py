"""This module suggests tags. Those that the user already has come first, so that the vault's tags do not multiply."""

import re
from collections.abc import Sequence

from kbtray.recall.summaries.tag_names import leaf_of, may_name_a_subject, uses_in
from kbtray.text.folding import fold
from kbtray.vault.fields import merge_tags
from kbtray.vault.note import Edit, Note
from kbtray.vault.store import Vault

SUGGESTED = "suggested_tags"
MOST = 4
_ENOUGH = 2  # A note that has so many subjects, given or suggested, gets no new tag.


def accept_suggested_tags(vault: Vault, path: str, only: str = "") -> list[str]:
    """Move a note's suggested tags to its tags, and return those that were added.

    With `only`, just that one is moved, and the others stay on offer.
    """
    added: list[str] = []

    def change(note: Note) -> Edit:
        offered = note.items(SUGGESTED)
        accepted = [tag for tag in offered if not only or fold(tag) == fold(only.removeprefix("#"))]
        tags = merge_tags(note.items("tags"), accepted)
        added[:] = tags[len(note.tags) :]
        # Its old fingerprint stays, which makes the rest the user's: a later summary will not replace them.
        left = [tag for tag in offered if tag not in accepted]
        return Edit({"tags": tags, SUGGESTED: left or None} if accepted else {})

    vault.edit(path, change)
    return added


def suggestions(note: Note, fitting: Sequence[str], new: Sequence[str], known: Sequence[str]) -> list[str]:
    """Return the tags to suggest: known ones that the note lacks, and then new ones if it still has too few.

    A new tag that differs from a known one only in case, script, hyphens or number counts as that one.
    """
    spelling = {_common_form(tag): tag for tag in reversed(known)}
    usable = [
        tag for tag in merge_tags([], new) if re.fullmatch(r"[\w/-]{2,30}", tag) and may_name_a_subject(tag)
    ]
    named = [spelling.get(_common_form(tag), tag) for tag in usable]
    present = {_common_form(tag) for tag in note.tags if may_name_a_subject(tag)}
    old = [tag for tag in dict.fromkeys([*fitting, *named]) if _common_form(tag) in spelling.keys() - present]
    old = [
        tag for tag in old if not any(fold(other).startswith(f"{fold(tag)}/") for other in [*old, *note.tags])
    ]
    covered = present | set(map(_common_form, old))
    # Beside #雄安 or #rust, #雄安新区 or #Rust-language would only be a second name.
    others = [
        tag
        for tag in named
        if _common_form(tag) not in spelling
        and not any(uses_in(other, fold(tag)) for other in [*old, *note.tags])
    ]
    return [*old, *others[: max(_ENOUGH - len(covered), 0)]][:MOST]


def _common_form(tag: str) -> str:
    """Return what all spellings of a tag have in common."""
    name = re.sub("[-_]", "", leaf_of(tag))
    return name.removesuffix("s") if len(name) > 3 else name

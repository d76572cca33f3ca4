"""This module suggests tags. Those that the user already has come first, so that the vault's tags do not multiply."""

import re
from collections import Counter
from collections.abc import Sequence

from kbtray.text.folding import fold
from kbtray.vault.fields import merge_tags
from kbtray.vault.note import Edit, Note
from kbtray.vault.store import Vault

SUGGESTED = "suggested_tags"
MOST = 4
_FEWEST = 2  # If fewer known tags fit, new ones make up the number.
_ENOUGH_VOTES = 2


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


def fitting_tags(note: Note, text: str, known: Sequence[str], neighbours: Sequence[Note]) -> list[str]:
    """Return the user's tags that the note names, or that notes like it have, the likeliest first."""
    title, folded = fold(note.title), fold(text)
    votes: Counter[str] = Counter()
    for tag in known:
        name = fold(tag).rpartition("/")[2]
        parts = re.split("[-_]", name)
        if len(name) > 1 and parts[0] in f"{title} {folded}":
            pattern = re.compile(rf"(?<![a-z]){'[-_ ]?'.join(map(re.escape, parts))}s?(?![a-z])")
            votes[tag] += 3 * bool(pattern.search(title)) + min(len(pattern.findall(folded)), 3)
    for place, neighbour in enumerate(neighbours):
        votes.update(neighbour.tags * (1 if place else _ENOUGH_VOTES))  # The closest note alone is enough.
    return [tag for tag, count in votes.most_common() if count >= _ENOUGH_VOTES]


def suggestions(note: Note, preferred: Sequence[str], new: Sequence[str], known: Sequence[str]) -> list[str]:
    """Return the tags to suggest: known ones that the note lacks, and then a few new ones if it still has too few.

    A new tag that differs from a known one only in case or script counts as that one.
    """
    spelling = {fold(tag): tag for tag in known}
    usable = [tag for tag in merge_tags([], new) if re.fullmatch(r"(?!\d+$)[\w/-]{2,24}", tag)]
    fresh = [spelling.get(fold(tag), tag) for tag in usable]
    present = set(map(fold, note.tags))
    old = [tag for tag in dict.fromkeys([*preferred, *fresh]) if fold(tag) in spelling.keys() - present]
    others = [tag for tag in fresh if fold(tag) not in present and tag not in old]
    wanted = _FEWEST if old else _FEWEST + 1
    return [*old, *others[: max(wanted - len(old) - len(present), 0)]][:MOST]

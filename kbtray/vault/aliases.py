"""This module keeps a note's title among its `aliases`, since Obsidian completes links by file names and aliases."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from kbtray.core.addresses import is_web_address
from kbtray.vault.fields import Trace, has_trace, with_traces
from kbtray.vault.front_matter import FrontMatter


def alias_for(title: str, path: str, source: str) -> str:
    """Return the alias that a note needs. It needs none if its title is its file's name, or is an address."""
    is_address = is_web_address(title) or title == source.partition("://")[2].rstrip("/")
    return "" if is_address or title == PurePosixPath(path).stem else title


def with_alias(front: FrontMatter, changes: Mapping[str, object], alias: str) -> Mapping[str, object]:
    """Return the changes, with those that put this alias in the place of the one that kbtray wrote before.

    The other aliases are the user's, and stay. If the user has removed or changed kbtray's, it is not written again.
    """
    aliases = changes.get("aliases", front.items("aliases")) or []
    if front.is_broken or "aliases" in front.mappings or not isinstance(aliases, list):
        return changes
    own = [each for each in aliases if has_trace(front, Trace.ALIAS, each)]
    if own == [alias] or (has_trace(front, Trace.ALIAS) and not own):
        return changes
    others = [each for each in aliases if each not in own]
    added = [alias] if alias and alias not in others else []
    if not (own or added):
        return changes
    changes = {**changes, "aliases": [*others, *added] or None}
    return with_traces(front, changes, {Trace.ALIAS: alias if added else None})


def keeping_as_alias(front: FrontMatter, title: str) -> Mapping[str, object]:
    """Return the changes that make a title an alias for good, so that it stays when the note gets another title."""
    aliases = front.items("aliases")
    changes = {} if title in aliases else {"aliases": [*aliases, title]}
    return with_traces(front, changes, {Trace.ALIAS: None})

"""This module reads the front matter of a text that is being captured, which may be loosely written, and loses none."""

import re
from dataclasses import dataclass

from kbtray.text.markdown import fenced
from kbtray.vault import front_matter
from kbtray.vault.front_matter import FrontMatter

_KEY = re.compile(r"([^\s:#][^:\n]{0,60}):(?:\s|$)")
_OPENING_BLOCK = re.compile(r"[\ufeff\s]*+---[ \t]*[\r\n](.*?)(?:[\r\n]---|\Z)", re.DOTALL)
_PRIVATE = re.compile(
    r"""(?:^|[\r{,])[ \t]*["']?private["']?[ \t]*:[ \t]*+(?:\r?\n[ \t]++)?+"""
    r"""(?!["']?(?:false|no|off|0|null|~|)["']?[ \t]*(?:[#,}\r]|$))""",
    re.IGNORECASE | re.MULTILINE,
)
_TAKEN_OVER = ("title", "author", "tags", "private")  # These become the new note's own.


@dataclass(frozen=True)
class Properties:
    """Properties holds a captured text, split into its body and what its front matter says."""

    body: str  # the text after the front matter
    title: str = ""
    author: str = ""
    tags: tuple[str, ...] = ()
    others: str = ""  # the remaining lines of the front matter

    @property
    def markdown(self) -> str:
        """Return the body, below a block of code with the properties that the new note does not take over."""
        return f"{fenced(self.others, 'yaml')}\n\n{self.body}" if self.others.strip() else self.body


def read_properties(text: str) -> Properties:
    opening = text.lstrip("\ufeff \t\r\n")
    front, _, body_start = front_matter.split(opening)
    entries = _entries(front.text)
    if not entries or (front.is_broken and not _KEY.match(entries[0])):  # It is only prose between two rules.
        return Properties(text)
    taken = {key: read for read in map(_read, entries) for key in read.values if key in _TAKEN_OVER}
    blank = FrontMatter()
    return Properties(
        body=opening[body_start:].lstrip("\r\n"),
        title=taken.get("title", blank).get("title"),
        author=taken.get("author", blank).get("author"),
        tags=tuple(tag.removeprefix("#") for tag in taken.get("tags", blank).items("tags")),
        others="".join(entry for entry in entries if not _is_taken_whole(entry)),
    )


def says_private(text: str) -> bool:
    """Return whether the text is marked private, even with a slip such as `private:true` or no closing `---`."""
    return bool((block := _OPENING_BLOCK.match(text)) and _PRIVATE.search(block[1]))


def _entries(text: str) -> list[str]:
    """Split front matter into its keys, each with its lines, so that a mistake in one spoils no other."""
    entries: list[str] = []
    for line in text.splitlines(keepends=True):
        if _KEY.match(line) or not entries:
            entries.append(line)
        else:
            entries[-1] += line
    return entries


def _read(entry: str) -> FrontMatter:
    """Read one key. A value that is not valid YAML, such as a title with a colon in it, is taken as plain text."""
    front = front_matter.parse(entry)
    if front.is_broken and (key := _KEY.match(entry)):
        return FrontMatter(entry, {key[1]: entry[key.end() :].strip()})
    return front


def _is_taken_whole(entry: str) -> bool:
    """Return whether the new note takes over all of this entry. It has no place for a comment or another key."""
    keys = list(_read(entry).values)
    return len(keys) == 1 and keys[0] in _TAKEN_OVER and not re.search(r"\s#", entry)

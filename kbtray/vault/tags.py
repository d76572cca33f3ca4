"""This module spells tags as Obsidian needs them: letters, digits, emoji, `_`, `-` and `/`, and not digits alone."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from kbtray.text.folding import as_seen, one_line

# Without these signs, C++, C# and .NET would become other tags.
_SPELT_OUT = (
    (re.compile(r"(?<=[A-Za-z])\+\+"), "pp"),
    (re.compile(r"(?<=\w)\+(?![^\W_])"), "-plus"),
    (re.compile(r"(?<![A-Za-z])([A-Za-z])#"), r"\1-sharp "),
    (re.compile(r"(?<![A-Za-z])([A-Za-z])\*"), r"\1-star "),
    (re.compile(r"(?<![^\s/])\.(?=[A-Za-z])"), "dot"),
    (re.compile(r"&"), " and "),
    (re.compile(r"%"), " percent "),
    (re.compile(r"['’]"), ""),
)
_IN_EMOJI = "\u200d"  # the joiner between the parts of one emoji


def tag_name(typed: str) -> str:
    """Return a tag as Obsidian spells it, such as `node-js` for `node.js`, or nothing if it has only punctuation."""
    name = unicodedata.normalize("NFC", one_line(typed)).lstrip("#")
    for sign, word in _SPELT_OUT:
        name = sign.sub(word, name)
    name = "".join(each if _is_allowed(each) else " " for each in name if as_seen(each) or each == _IN_EMOJI)
    levels = (re.sub(r"-? [- ]*", "-", level.strip()) for level in name.split("/"))
    name = "/".join(filter(None, levels))
    return f"_{name}" if name.isdecimal() else name


def merge_tags(existing: Sequence[str], added: Iterable[str]) -> list[str]:
    """Return the existing tags as they are written, and then the new ones. As in Obsidian, case makes no new tag."""
    tags, present = list(existing), {tag_name(tag).casefold() for tag in existing}
    for name in map(tag_name, added):
        if name and name.casefold() not in present:
            tags.append(name)
            present.add(name.casefold())
    return tags


def _is_allowed(character: str) -> bool:
    category = unicodedata.category(character)
    is_emoji = category in ("So", "Sk") and not character.isascii()
    return category[0] in "LMN" or is_emoji or character in f"_-/{_IN_EMOJI}"

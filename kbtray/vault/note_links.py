"""This module finds the links from one note to another, in each of the ways that Obsidian and Markdown write them."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from kbtray.vault.catalogue import name_key
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

_LINK = re.compile(
    r"""
      !?\[\[ (?P<wiki>[^\[\]\n]{1,1000}) \]\]
    | !?\[ (?:\\.|[^\[\]\\\n]|\[[^\[\]\n]{0,300}\]){0,1000}+ \]\( [ ]*+ (?!<?https?:)
        (?P<inline>(?:[^()\n]|\([^()\n]{0,300}\)){1,1000}+) \)
    | <a\s[^<>]{0,300}?href=["'](?!https?:) (?P<html>[^"'<>\n]{1,1000}) ["'][^<>]{0,300}> (?:[^<>]{0,1000}</a>)?
    | ^[ ]{0,3}\[ (?P<label>[^\[\]\n]{1,1000}) \]: [ ]*+ (?!<?https?:) (?P<reference>\S.{0,1000})
    | (?P<address>obsidian://[^\s<>()]{1,1000})
    """,
    re.VERBOSE | re.MULTILINE,
)
# In code, `handlers[type](event)` is no link to a note called Event.
_CALL = re.compile(r"(?<=[\w)\]])\[[\w.'\"]+\]\(\w+\)", re.ASCII)
_LINK_TITLE = re.compile(r"""\s+["'].*""")


def has_links(text: str) -> bool:
    return bool(_LINK.search(text))


def linked_notes(vault: Vault, text: str) -> list[Note]:
    """Return every note that a link in the text may mean. Names need not be unique, so one link may give several."""
    return _notes_called(vault, {_name_in(link) for link in _LINK.finditer(text)})


def replace_links(vault: Vault, text: str, is_unwanted: Callable[[Note], bool], replacement: str) -> str:
    """Replace the text's links to unwanted notes. Their labels go too, since a label is often a title."""
    labels = []

    def replaced(link: re.Match[str]) -> str:
        if not any(map(is_unwanted, _notes_called(vault, {_name_in(link)}))):
            return link[0]
        if link["label"]:
            labels.append(re.escape(link["label"]))
        return replacement

    text = _LINK.sub(replaced, text)
    for label in labels:  # In the style `[text][label]`, the text stands apart from the address.
        text = re.sub(rf"(?i)(?:\[[^\[\]\n]{{0,1000}}\])?\[{label}\](?:\[\])?", replacement, text)
    return text


def _name_in(link: re.Match[str]) -> str:
    """Return the name of the note that a link leads to, without its folder, suffix or heading."""
    if _CALL.match(link.string, link.start()):
        return ""
    if link["wiki"]:
        target = link["wiki"].partition("|")[0].rstrip("\\")
    else:
        written = link["inline"] or link["html"] or link["reference"] or link["address"]
        written = _LINK_TITLE.sub("", written).strip("<> ")
        in_address = re.search(r"^obsidian://.*[?&](?:file|path)=([^&]*)", written)
        target = unquote(in_address[1] if in_address else written)
    return re.sub(r"(?i)\.(?:md|markdown)$", "", target.partition("#")[0].rpartition("/")[2].strip())


def _notes_called(vault: Vault, names: set[str]) -> list[Note]:
    paths = {path for name in names if name for path in vault.catalogue.paths_for(name_key(name))}
    return vault.read_all(paths)

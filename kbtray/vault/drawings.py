"""This module reads the words of an Excalidraw drawing, whose file is Markdown with the picture's data in it."""

import re

from kbtray.vault.front_matter import FrontMatter

_DATA = re.compile(
    r"""
      ^\#{1,2}[ ]Drawing[ \t]*\n+ ```(?:compressed-)?json (?s:.*?) (?:^```[ \t]*$|\Z)
    | ^\#{1,2}[ ](?:Excalidraw[ ]Data|Text[ ]Elements|Element[ ]Links|Embedded[ ][Ff]iles)[ \t]*$
    | ^==⚠.*Switch[ ]to[ ]EXCALIDRAW[ ]VIEW.*
    | ^%%[ \t]*$
    | ^(?:[0-9a-f]{40}|[A-Za-z0-9_-]{8}):[ ](?=\[\[|\$\$|https?:)  # the id of a link or an embedded file
    | [ ]\^[A-Za-z0-9_-]{8}[ \t]*$  # the id of a text element
    """,
    re.VERBOSE | re.MULTILINE,
)


def is_drawing(path: str, front: FrontMatter) -> bool:
    return "excalidraw-plugin" in front.values or path.lower().endswith(".excalidraw.md")


def words_of(body: str) -> str:
    """Return a drawing's text elements, links and any notes on it, without the plug-in's headings, ids and data."""
    return re.sub(r"\n{3,}", "\n\n", _DATA.sub("", body)).strip("\n")

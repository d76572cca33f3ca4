"""This module makes Markdown from an assistant safe to open in an editor."""

import itertools
import re

from markdown_it import MarkdownIt

_LOADING_TAG = re.compile(
    r"<(?=(?:img|image|iframe|embed|object|video|audio|source|link|style|svg|input)\b|\w[^<]{0,999}(?:style|background)\s*=)",
    re.IGNORECASE,
)


def without_remote_images(markdown: str) -> str:
    """Return the Markdown with its images turned into links, and its loading tags into text. Fenced code is spared.

    An editor would load them, and an assistant that a page has misled could put the user's notes in the address.
    """
    has_addresses = re.search(r"\][(:]", markdown)

    def sanitised(text: str) -> str:
        return _LOADING_TAG.sub("&lt;", re.sub(r"!+(?=\[)", "", text) if has_addresses else text)

    pieces = _split_at_code(markdown)
    spared = "".join(piece if place % 2 else sanitised(piece) for place, piece in enumerate(pieces))
    # Taking a tag away can change where a block of code begins.
    return spared if _split_at_code(spared)[1::2] == pieces[1::2] else sanitised(markdown)


def _split_at_code(markdown: str) -> list[str]:
    """Split the Markdown so that every second piece is a fenced block."""
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", markdown)
    blocks = MarkdownIt().disable("inline").parse(markdown)
    edges = [0, *(edge for each in blocks if each.type == "fence" for edge in each.map or ()), len(lines)]
    return ["".join(lines[start:end]) for start, end in itertools.pairwise(edges)]

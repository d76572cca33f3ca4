"""This module lays a note's tokens out as the text that a reader sees, and traces that text back to the source."""

import bisect
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

# A sync tool that converts line endings twice leaves `\r\r\n`, which a note's body reads as one.
NEWLINE = re.compile(r"\r{0,2}\n|\r")
HTML_TAG = re.compile(
    r"<(?P<closes>/?)(?P<name>a|abbr|b|big|blockquote|br|caption|center|cite|code|col|colgroup|dd|del|details|div|dl"
    r"|dt|em|figcaption|figure|font|h[1-6]|hr|i|img|ins|kbd|li|mark|ol|p|pre|s|small|span|strike|strong|sub|summary"
    r"|sup|table|tbody|td|tfoot|th|thead|tr|u|ul)(?:[\s/][^<>]*+)?>",
    re.IGNORECASE,
)
_SEPARATING_TAG = re.compile(r"br|d[dt]|div|h[1-6]|li|p|t[dhr]", re.IGNORECASE)
_LITERAL_BLOCKS = ("fence", "code_block", "math_block", "html_block")


@dataclass(frozen=True, slots=True)
class ShownToken:
    """A ShownToken is a token with the stretch of the shown text that it gives, which is empty for markup."""

    token: "Token"
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class ShownBlock:
    """A ShownBlock is a paragraph, heading or table cell with its tokens, or a block of code, TeX or HTML with none."""

    token: "Token"
    start: int
    end: int
    children: list[ShownToken]
    is_cell: bool


class ShownText:
    """A ShownText is a note as it reads: without pictures, footnote numbers and comments, and with formulas as TeX."""

    def __init__(self, source: str, tokens: "list[Token]") -> None:
        self.source, self.tokens = source, tokens
        self.blocks: list[ShownBlock] = []
        self._anchors: dict[int, list[tuple[int, int]]] = {}  # by the id of an inline token
        pieces: list[str] = []
        length = 0
        for index, token in enumerate(tokens):
            if token.type != "inline" and token.type not in _LITERAL_BLOCKS:
                continue
            start, children = length, []
            for child in (token.children or []) if token.type == "inline" else [token]:
                pieces.append(text_of(child))
                if child is not token:
                    children.append(ShownToken(child, length, length + len(pieces[-1])))
                length += len(pieces[-1])
            is_cell = tokens[index - 1].type in ("th_open", "td_open")
            self.blocks.append(ShownBlock(token, start, length, children, is_cell))
            pieces.append(" " if is_cell and tokens[index + 2].type != "tr_close" else "\n")
            length += 1
        self.text = "".join(pieces)

    def blocks_between(self, start: int, end: int) -> list[ShownBlock]:
        return [block for block in self.blocks if block.start < end and start < block.end]

    def source_offset(self, inline: "Token", offset: int) -> int | None:
        """Return where a character of an inline token's content is in the source, or None if that is not known."""
        if id(inline) in self._inline_footnotes:
            parent, start = self._inline_footnotes[id(inline)]
            return self.source_offset(parent, start + offset)
        if id(inline) not in self._anchors:
            self._anchors[id(inline)] = list(self._anchors_of(inline))
        anchors = self._anchors[id(inline)]
        index = bisect.bisect_right(anchors, offset, key=lambda anchor: anchor[0]) - 1
        return anchors[index][1] + offset - anchors[index][0] if index >= 0 else None

    def structure(self) -> Iterator[object]:
        """Yield all that is shown apart from highlights, so that two versions of a note can be compared."""
        yield self.text
        yield from ((token.type, token.tag, token.info) for token in self.tokens)
        for block in self.blocks:
            for child in block.children:
                if not child.token.type.startswith(("text", "mark_")):
                    yield child.start, child.token.type, child.token.attrs, child.token.content

    def _anchors_of(self, inline: "Token") -> Iterator[tuple[int, int]]:
        """Yield the places from which an inline token's content is a copy of the source, as offsets into both."""
        if (start := self._cell_starts.get(id(inline))) is not None:
            yield 0, start
            # Each pipe in a cell's content has lost the backslash that it has in the source.
            for count, pipe in enumerate(re.finditer(r"\|", inline.content), 1):
                yield pipe.end(), start + pipe.end() + count
        elif inline.map:
            lines, offset = inline.content.split("\n"), 0
            for number, line in enumerate(lines, inline.map[1] - len(lines)):
                # The line has lost what makes it part of a list or a quotation, so it is looked for from the right.
                (start, end), text = self._lines[number], line.lstrip(" \t")
                if (found := self.source[start:end].replace("\0", "\ufffd").rfind(text)) < 0:
                    return
                yield offset + len(line) - len(text), start + found
                offset += len(line) + 1

    @cached_property
    def _lines(self) -> list[tuple[int, int]]:
        edges = [0, *(edge for end in NEWLINE.finditer(self.source) for edge in end.span()), len(self.source)]
        return list(zip(edges[::2], edges[1::2], strict=True))

    @cached_property
    def _cell_starts(self) -> dict[int, int]:
        """Return where the content of each table cell starts in the source, by the id of its token."""
        starts, done = {}, 0
        for cell in (block.token for block in self.blocks if block.is_cell):
            assert cell.map
            start, end = self._lines[cell.map[0]]
            written = cell.content.replace("|", "\\|")
            if (found := self.source.find(written, max(start, done), end)) >= 0:
                starts[id(cell)], done = found, found + len(written)
        return starts

    @cached_property
    def _inline_footnotes(self) -> "dict[int, tuple[Token, int]]":
        """Return the token in which each `^[footnote]` was written and its offset there, by the id of its own token."""
        written = {
            child.token.meta["id"]: (block.token, child.token.meta["start"] + len("^["))
            for block in self.blocks
            for child in block.children
            if child.token.type == "footnote_ref" and "label" not in child.token.meta
        }
        return {
            id(self.tokens[index + 2]): written[token.meta["id"]]
            for index, token in enumerate(self.tokens)
            if token.type == "footnote_open" and token.meta["id"] in written
        }


def text_of(token: "Token") -> str:
    """Return the text that a token without children shows."""
    match token.type:
        case "text" | "text_special" | "code_inline":
            return token.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "fence" | "code_block":
            return token.content.rstrip("\n")
        case "math_inline" | "math_inline_double" | "math_block":
            return f"{token.markup}{token.content}{token.markup}"
        case "wiki":
            is_picture = token.meta["is_embedded"] and re.search(
                r"\.(?!md$)[A-Za-z]\w{1,3}$", token.meta["name"]
            )
            return "" if is_picture else token.content
        case "html_inline" | "html_block":
            bare = HTML_TAG.sub(
                lambda tag: " " if _SEPARATING_TAG.fullmatch(tag["name"]) else "", token.content
            )
            return html.unescape(bare)
    return ""

"""This module turns a note's Markdown into blocks. It reads no file and needs no Qt."""

import bisect
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kbtray.text.folding import one_line
from kbtray.text.highlights import Highlight, parse_with_highlights
from kbtray.ui.reader.document import TICKED, UNTICKED, Block, Formula, Frame, Link, Listing, Span, Style
from kbtray.ui.reader.macros import with_macros
from kbtray.ui.reader.styled_text import StyledText, html_pieces
from kbtray.ui.reader.tables import Table

if TYPE_CHECKING:
    from markdown_it.token import Token

# Laying out a block holds up the GUI thread, so a longer text is cut into several.
_LONGEST_BLOCK, _MOST_LINES = 3000, 25
# A larger table is shown as lines of text, and longer code has no colours.
_LONGEST_ROW, _MOST_COLUMNS, _LONGEST_COLOURED = 12_000, 40, 100_000
_QUOTED_LENGTH = 24
_SOME_LINES = re.compile(rf"(?:.*\n){{1,{_MOST_LINES}}}")
_UP_TO_A_BREAK = re.compile(r".*[ 。！？]")


def blocks_of(markdown: str, first_line: int = 0) -> tuple[list[Block], list[Highlight]]:
    """Return the blocks and the highlights of a note's body, or of a part of it that starts at `first_line`."""
    tokens, highlights = parse_with_highlights(markdown)
    builder = _Builder(first_line, highlights)
    tokens.reverse()
    while tokens:  # Freeing the tokens of a long note all at once would stop the other threads.
        builder.take(tokens.pop())
    return list(with_macros(builder.blocks)), highlights


def cut_up(block: Block) -> Iterator[Block]:
    """Yield the block, or the pieces of one that is too long to lay out at once."""
    text, start = block.text, 0
    while len(text) - start > _LONGEST_BLOCK or text.count("\n", start) > _MOST_LINES:
        limit = start + _LONGEST_BLOCK
        if lines := _SOME_LINES.match(text, start, limit):
            end, ending = lines.end() - 1, "\n"
        else:
            end, ending = words.end() if (words := _UP_TO_A_BREAK.match(text, start, limit)) else limit, ""
        yield _piece(block, start, end, ending)
        start = end + len(ending)
    yield _piece(block, start, len(text), block.ending) if start else block


def _piece(block: Block, start: int, end: int, ending: str) -> Block:
    first = bisect.bisect_right(block.spans, start, key=lambda span: span.end)
    last = bisect.bisect_left(block.spans, end, key=lambda span: span.start)
    spans = [
        replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
        for span in block.spans[first:last]
    ]
    piece = replace(block, text=block.text[start:end], spans=spans, offset=start, ending=ending)
    return replace(piece, marker="", anchor=None) if start else piece


class _Builder:
    """The _Builder follows the tokens, and keeps track of the lists, quotations and tables that are open."""

    def __init__(self, first_line: int, highlights: list[Highlight]) -> None:
        self.blocks: list[Block] = []
        self._highlights = highlights
        self._first_line = self._line = first_line
        self._frames: tuple[Frame, ...] = ()
        self._quoted_highlights: list[int | None] = [None]  # one more for each quotation that is open
        self._next_numbers: list[int | None] = []  # for each list that is open, or None if it has bullets
        self._table: Table | None = None
        self._heading = ""
        self._marker = ""  # This waits for the first block of a list item or footnote.
        self._footnote: Link | None = None
        self._opens_callout = False

    def take(self, token: "Token") -> None:
        if token.map:
            self._line = self._first_line + token.map[0]
        match token.type:
            case "inline" if self._table:
                self._table.rows[-1].content.add_tokens(token.children or ())
            case "inline":
                self._add_inline(token)
            case "heading_open" | "heading_close":
                self._heading = token.tag if token.nesting > 0 else ""
            case "fence" | "code_block":
                self._add_code(token)
            case "math_block":
                (content := self._new_text()).add_inset(Formula(token.content, is_display=True))
                self._add_text("paragraph", content)
            case "html_block":
                self._add_html(token.content)
            case "hr" | "footnote_block_open":
                self._add(Block("rule"))
            case _ if token.tag in ("table", "tr", "th", "td"):
                self._take_table_token(token)
            case _:
                self._take_container_token(token)

    def _take_container_token(self, token: "Token") -> None:
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                self._show_waiting_marker()
                self._frames += (Frame("list"),)
                self._next_numbers.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            case "bullet_list_close" | "ordered_list_close":
                self._frames = self._frames[:-1]
                self._next_numbers.pop()
            case "list_item_open":
                self._marker = "•"
                if (number := self._next_numbers[-1]) is not None:
                    self._marker, self._next_numbers[-1] = f"{number}.", number + 1
                if "checked" in token.meta:
                    self._marker = TICKED if token.meta["checked"] else UNTICKED
            case "list_item_close":
                self._show_waiting_marker()
            case "blockquote_open":
                callout = token.meta.get("callout", "")
                self._frames += (Frame("callout" if callout else "quote", callout),)
                self._opens_callout = bool(callout)
                self._quoted_highlights.append(token.meta.get("highlight", self._quoted_highlights[-1]))
            case "blockquote_close":
                self._frames = self._frames[:-1]
                self._quoted_highlights.pop()
                self._opens_callout = False
            case "footnote_open":
                self._frames += (Frame("list"),)
                self._marker = f"{token.meta['id'] + 1}."
                self._footnote = Link("footnote", str(token.meta["id"]))
            case "footnote_close":
                self._close_footnote()

    def _take_table_token(self, token: "Token") -> None:
        if token.type == "table_open":
            self._table = Table(self._quoted_highlights[-1])
        elif self._table and token.type == "table_close":
            self._add_table(self._table)
            self._table = None
        elif self._table and token.type == "tr_open":
            self._table.open_row(self._line)
        elif self._table and token.nesting > 0:
            alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
            self._table.open_cell(is_header=token.tag == "th", alignment=alignment)

    def _add_inline(self, inline: "Token") -> None:
        tokens = self._add_callout_title(inline) if self._opens_callout else inline.children or []
        (content := self._new_text()).add_tokens(tokens)
        is_item = self._frames and self._frames[-1].kind == "list"
        kind = self._heading or ("footnote" if self._footnote else "item" if is_item else "paragraph")
        self._add_text(kind, content)

    def _add_callout_title(self, inline: "Token") -> "list[Token]":
        """Add a callout's first line as its title, and return the rest. Without a title, its type stands there."""
        tokens, title, end = inline.children or [], self._new_text(), -1
        # If the first line held only the type, the parser has left the paragraph a line short.
        if inline.map and inline.content.count("\n") + 1 == inline.map[1] - inline.map[0]:
            end = next((at for at, token in enumerate(tokens) if token.tag == "br"), len(tokens))
            title.add_tokens(tokens[:end])
        callout = next(frame for frame in reversed(self._frames) if frame.kind == "callout")
        if not title.length:
            title.add(callout.tone.capitalize(), Style.ADDED)
        self._add_text("callout-title", title)
        return tokens[end + 1 :]

    def _add_code(self, token: "Token") -> None:
        (content := self._new_text()).add(token.content.rstrip("\n"))
        label = re.search(r"[\w+#-]+", token.info)
        is_coloured = label and label[0] != "text" and content.length <= _LONGEST_COLOURED
        listing = Listing(label[0].lower(), content.text) if label and is_coloured else None
        self._add(Block("code", content.text, content.spans, listing=listing), Frame("code"))

    def _add_html(self, source: str) -> None:
        content, table, depth = self._new_text(), Table(None), 0
        for piece in html_pieces(source):
            if not isinstance(piece, str) and piece["name"].lower() == "table":
                depth = max(0, depth + (-1 if piece["closes"] else 1))
                self._add_text("paragraph", content)
                self._add_table(table)
                content, table = self._new_text(), Table(self._quoted_highlights[-1])
            elif depth:
                table.add_html_piece(piece, self._line)
            else:
                content.add_html_piece(piece)
        self._add_text("paragraph", content)
        self._add_table(table)

    def _add_table(self, table: Table) -> None:
        table.close_cell()
        frame = Frame("table", columns=table.columns()) if table.column_count <= _MOST_COLUMNS else None
        for row in table.rows:
            self._line, content = row.line, row.content
            if frame and row.cells and content.length <= _LONGEST_ROW:
                kind = "header-row" if row.is_header else "row"
                self._add(Block(kind, content.text, content.spans, cells=row.cells), frame)
                self._add_comments(content, frame)
            else:
                self._add_text("item", content)

    def _add_text(self, kind: str, content: StyledText) -> None:
        if text := content.text.rstrip("\n "):
            self._add(_piece(Block(kind, text, content.spans), 0, len(text), "\n"))
        self._add_comments(content)

    def _add_comments(self, content: StyledText, *frames: Frame) -> None:
        """Add a card for each comment. Where a paragraph has several highlights, the card quotes its own."""
        is_one_of_several = len({span.highlight for span in content.spans} - {None}) > 1
        for number, comment in content.comments:
            card, link = StyledText(), Link("comment", str(number))
            if is_one_of_several:
                passage = one_line(self._highlights[number].text)
                opening = passage if len(passage) <= _QUOTED_LENGTH else f"{passage[:_QUOTED_LENGTH]}…"
                card.add(f"“{opening}”  ", Style.ADDED | Style.MUTED, link)
            card.add(comment, Style.ADDED, link)
            self._add(Block("comment", card.text, card.spans), *frames, Frame("comment"))

    def _add(self, block: Block, *frames: Frame) -> None:
        block.line, block.frames, block.marker = self._line, self._frames + frames, self._marker
        block.anchor = self._footnote if self._marker else None
        self._marker, self._opens_callout = "", False
        self.blocks += [block] if block.cells else cut_up(block)

    def _show_waiting_marker(self) -> None:
        if self._marker:
            self._add(Block("item"))

    def _close_footnote(self) -> None:
        """End a footnote with the arrow that leads back to its number in the text."""
        assert self._footnote
        if self._marker or self.blocks[-1].kind != "footnote":
            self._add(Block("footnote"))
        last, back = self.blocks[-1], Link("reference", self._footnote.target)
        last.spans = [*last.spans, Span(len(last.text), len(last.text) + 2, Style.ADDED, back)]
        last.text += "\N{NO-BREAK SPACE}↑"
        self._frames, self._footnote = self._frames[:-1], None

    def _new_text(self) -> StyledText:
        return StyledText(self._quoted_highlights[-1])

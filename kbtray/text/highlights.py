"""This module reads a note's highlights: its `==marks==^[comments]`, and the quotations under its closing heading.

Marks with only markup or a line's end between them are one highlight, which a comment ends. Highlights are numbered
from 0 in the order in which they are shown.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kbtray.text.inert import without_joiners
from kbtray.text.mark_signs import may_have_marks
from kbtray.text.quotations import SIGNATURE, section_of
from kbtray.text.shown import NEWLINE, ShownBlock, ShownText
from kbtray.text.syntax import parse, parse_with_positions

if TYPE_CHECKING:
    from markdown_it.token import Token

CONTEXT_LENGTH = 300  # characters of the text ahead, which tell a passage from its repeats
_QUOTATIONS_COMMENT = re.compile(r"\n> ?\^\[(.*)\][ \t]*\Z")

Span = tuple[int, int]


@dataclass(frozen=True)
class Highlight:
    """A Highlight is a passage that the user has marked, as it reads, with their comment on it."""

    text: str
    comment: str = ""
    is_quotation: bool = False  # It stands under the closing heading, and is not marked in place.
    before: str = field(default="", compare=False)  # the text that is shown just ahead of it
    written_comment: str = field(default="", compare=False)  # as Markdown
    written_quotation: str = field(default="", compare=False)  # as Markdown, without the comment


@dataclass
class MarkGroup:
    """A MarkGroup is the marks of one highlight, with where it starts and ends in the shown text."""

    start: int
    end: int
    signs: list[tuple[ShownBlock, "Token"]]  # each `==`, and the comment

    @property
    def comments(self) -> "list[Token]":
        return [token for _, token in self.signs if token.type == "mark_comment"]


class MarkedText:
    """A MarkedText is a note's Markdown, parsed so far that its highlights can be listed and changed.

    The text above the closing heading is parsed when it is first needed, since adding a quotation does not need it.
    """

    def __init__(self, markdown: str, parser: "Callable[[str], list[Token]]" = parse_with_positions) -> None:
        self.markdown = markdown
        self.section = section_of(markdown)
        self.quotation_spans = self.section.quotations if self.section else []
        self.quotations = [_quoted(markdown[start:end]) for start, end in self.quotation_spans]
        self._parser = parser

    @functools.cached_property
    def shown(self) -> ShownText:
        # Spaces stand in for the closing section, so that offsets in the rest stay as they are.
        text = self.replaced((span, _blanked(self.markdown[slice(*span)])) for span in self._section_spans)
        return ShownText(text, self._parser(NEWLINE.sub("\n", text)))

    @functools.cached_property
    def groups(self) -> list[MarkGroup]:
        return _groups(self.shown)

    @functools.cached_property
    def highlights(self) -> list[Highlight]:
        return [*map(self._marked, self.groups), *self.quotations]

    def sign_spans(self, signs: "Iterable[tuple[ShownBlock, Token]]") -> list[Span]:
        """Return where these signs of a highlight are in the source."""
        found = [
            [self.shown.source_offset(block.token, offset) for offset in _extent(token)]
            for block, token in signs
        ]
        return [(start, end) for start, end in found if start is not None and end is not None]

    def replaced(self, changes: Iterable[tuple[Span, str]]) -> str:
        """Return the Markdown with each span replaced. The spans must not overlap."""
        pieces, done = [], 0
        for (start, end), text in sorted(changes, key=lambda change: change[0]):
            pieces += [self.markdown[done:start], text]
            done = end
        return "".join([*pieces, self.markdown[done:]])

    def without(self, numbers: Iterable[int]) -> str:
        """Return the Markdown without these highlights. The closing heading goes with its last quotation."""
        unwanted = set(numbers)
        spans = [
            s for n, group in enumerate(self.groups) if n in unwanted for s in self.sign_spans(group.signs)
        ]
        quotations = [span for n, span in enumerate(self.quotation_spans, len(self.groups)) if n in unwanted]
        if quotations and quotations == self.quotation_spans:
            quotations = self._section_spans
        return self.replaced((span, "") for span in [*spans, *quotations])

    @property
    def _section_spans(self) -> list[Span]:
        return self.section.spans if self.section else []

    def _marked(self, group: MarkGroup) -> Highlight:
        text = self.shown.text
        return Highlight(
            without_joiners(text[group.start : group.end]).strip(),
            "\n".join(token.content for token in group.comments),
            before=text[max(group.start - CONTEXT_LENGTH, 0) : group.start],
            written_comment="<br>".join(token.markup.replace("\n", "<br>") for token in group.comments),
        )


def highlights_in(markdown: str) -> list[Highlight]:
    """Return the highlights of a note's body. A text with no sign of one is not parsed."""
    return list(_read(markdown)[0]) if may_have_highlights(markdown) else []


def without_highlights(markdown: str) -> str:
    """Return the Markdown as it was before anything in it was highlighted."""
    return _read(markdown)[1] if may_have_highlights(markdown) else markdown


def with_fewer_highlights(markdown: str) -> Iterator[str]:
    """Yield the Markdown without each one of its highlights, then without each two, and so on while one is left."""
    marked = MarkedText(markdown)
    numbers = range(len(highlights_in(markdown)))
    for count in range(1, len(numbers)):
        yield from map(marked.without, itertools.combinations(numbers, count))


def may_have_highlights(markdown: str) -> bool:
    return SIGNATURE in markdown or may_have_marks(markdown)


def parse_with_highlights(markdown: str) -> "tuple[list[Token], list[Highlight]]":
    """Return the tokens of `syntax.parse` for a note's whole body, and its highlights.

    Each `mark_open` and `mark_comment`, and the `blockquote_open` of each quotation under the closing heading, has
    its highlight's number as `highlight` in its meta. A quotation's comment is a `mark_comment` in its last paragraph.
    A mark around nothing but a picture is no highlight, and has no number.
    """
    marked = MarkedText(markdown, parse)
    tokens = marked.shown.tokens
    for number, group in enumerate(marked.groups):
        for _, token in group.signs:
            token.meta["highlight"] = number
    if marked.section:
        tokens += parse(markdown[slice(*marked.section.opening)])
    for number, highlight in enumerate(marked.highlights):
        if highlight.is_quotation:
            tokens += _quotation_tokens(highlight, number)
    return tokens, marked.highlights


@functools.lru_cache(maxsize=4)
def _read(markdown: str) -> tuple[tuple[Highlight, ...], str]:
    """Return the highlights, and the text without them. Indexing a note asks for both several times."""
    marked = MarkedText(markdown)
    return tuple(marked.highlights), marked.without(range(len(marked.highlights)))


def _groups(shown: ShownText) -> list[MarkGroup]:
    groups: list[MarkGroup] = []
    for block in shown.blocks:
        depth = 0
        for index, child in enumerate(block.children):
            if not child.token.type.startswith("mark_"):
                continue
            if child.token.type == "mark_open" and not depth and not _goes_on(shown, groups, block, index):
                groups.append(MarkGroup(child.start, child.end, []))
            depth += child.token.nesting
            groups[-1].end = child.end
            groups[-1].signs.append((block, child.token))
    return [group for group in groups if shown.text[group.start : group.end].strip()]


def _goes_on(shown: ShownText, groups: list[MarkGroup], block: ShownBlock, index: int) -> bool:
    """Return whether the mark that opens at this child of a block belongs to the highlight before it."""
    if not groups or (last := groups[-1].signs[-1][1]).type == "mark_comment":
        return False
    if without_joiners(shown.text[groups[-1].end : block.children[index].start]).strip():
        return False
    between = block.children[max(index - 2, 0) : index]
    is_only_a_space = len(between) == 2 and between[0].token is last and between[1].token.type == "text"
    return not is_only_a_space


def _extent(sign: "Token") -> Span:
    length = len(f"^[{sign.markup}]") if sign.type == "mark_comment" else len(sign.markup)
    return sign.meta["start"], sign.meta["start"] + length


def _blanked(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)


@functools.lru_cache(maxsize=128)  # Each quotation that is added would parse all the earlier ones again.
def _quoted(source: str) -> Highlight:
    quotation, written_comment = NEWLINE.sub("\n", source).strip("\n"), ""
    if comment := _QUOTATIONS_COMMENT.search(quotation):
        quotation, written_comment = quotation[: comment.start()], comment[1]
    text = without_joiners(ShownText(quotation, parse(quotation)).text).strip("\n")
    plain = "".join(token.content for token in _comment_paragraph(written_comment)[1].children or [])
    return Highlight(text, plain, True, written_comment=written_comment, written_quotation=quotation)


def _comment_paragraph(written_comment: str) -> "list[Token]":
    """Return the tokens of a paragraph that holds only this comment. The parser knows a comment only after a mark."""
    paragraph = parse(f"==a==^[{written_comment}]")[:3]
    paragraph[1].children = (paragraph[1].children or [])[3:]
    return paragraph


def _quotation_tokens(highlight: Highlight, number: int) -> "list[Token]":
    tokens = [token for token in parse(highlight.written_quotation) if not token.type.startswith("footnote")]
    if highlight.comment:
        tokens[-1:-1] = _comment_paragraph(highlight.written_comment)
    marks = [child for token in tokens for child in token.children or [] if child.type.startswith("mark_")]
    for token in [tokens[0], *marks]:
        token.meta["highlight"] = number
    return tokens

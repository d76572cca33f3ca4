"""This module writes the comments and the quotations of highlights as Markdown, in which their text stays text."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from kbtray.text.folding import printable
from kbtray.text.highlights import Highlight, Span
from kbtray.text.markdown import escape, fenced
from kbtray.text.shown import ShownBlock, ShownText

_LINE_BREAK = "<br>"


def written_comment(comment: str) -> str:
    """Return a comment as one line of Markdown that shows just its text."""
    return _LINE_BREAK.join(escape(line) for line in printable(comment).strip().splitlines())


def joined_comments(comments: Iterable[str]) -> str:
    """Return the comments as one, leaving out any that is already there."""
    joined = ""
    for comment in filter(None, comments):
        if f"{_LINE_BREAK}{comment}{_LINE_BREAK}" not in f"{joined}{_LINE_BREAK}":
            joined += _LINE_BREAK + comment
    return joined.removeprefix(_LINE_BREAK)


def bracketed_comment(comment: str, block: ShownBlock) -> str:
    if block.is_cell:
        comment = re.sub(r"(\\.)|\|", lambda match: match[1] or "\\|", comment)
    return f"^[{comment}]" if comment else ""


def quotation_with_comment(highlight: Highlight) -> str:
    quotation = highlight.written_quotation or block_quotation(map(_escaped, highlight.text.split("\n")))
    return f"{quotation}\n> ^[{highlight.written_comment}]" if highlight.written_comment else quotation


def quotation_of(shown: ShownText, span: Span) -> str:
    """Return a block quotation that shows this stretch of a note, with its code as code and its formulas typeset."""
    return block_quotation(_quoted_block(shown, block, span) for block in shown.blocks_between(*span))


def _quoted_block(shown: ShownText, block: ShownBlock, span: Span) -> str:
    start, end = max(block.start, span[0]), min(block.end, span[1])
    if block.token.type in ("fence", "code_block"):
        line_start = shown.text.rfind("\n", 0, start) + 1
        indent = "" if shown.text[line_start:start].strip() else shown.text[line_start:start]
        return fenced(
            textwrap.dedent(indent + shown.text[start:end]),
            "".join(block.token.info.split()[:1]).replace("`", ""),
        )
    return "".join(_quoted_pieces(shown, block, start, end))


def _quoted_pieces(shown: ShownText, block: ShownBlock, start: int, end: int) -> Iterator[str]:
    formulas = [(child.start, child.end) for child in block.children if child.token.tag == "math"]
    for left, right in [(block.start, block.end)] if block.token.type == "math_block" else formulas:
        if start <= left and right <= end:
            yield _escaped(shown.text[start:left]) + shown.text[left:right]
            start = right
    yield _escaped(re.sub(r"\n\s+", "\n", shown.text[start:end]))


def block_quotation(blocks: Iterable[str]) -> str:
    text = "\n\n".join(block.strip() for block in blocks if block.strip())
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _escaped(text: str) -> str:
    """Escape the text of a quotation, at whose end a word that starts with `^` would be hidden as a block's id."""
    return escape(text).replace("^", "\\^")

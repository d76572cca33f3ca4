"""This module writes the comments and the quotations of highlights as Markdown, in which their text stays text."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from kbtray.core.addresses import is_web_address
from kbtray.text.folding import printable
from kbtray.text.highlights import Highlight, Span
from kbtray.text.markdown import escape, fenced, link
from kbtray.text.shown import ShownBlock, ShownText

LINE_BREAK = "<br>"


def written_comment(comment: str) -> str:
    """Return a comment as one line of Markdown that shows just its text."""
    return LINE_BREAK.join(escaped(line) for line in printable(comment).strip().splitlines())


def joined_comments(comments: Iterable[str]) -> str:
    """Return the comments as one, leaving out any that is already there."""
    joined = ""
    for comment in filter(None, comments):
        if f"{LINE_BREAK}{comment}{LINE_BREAK}" not in f"{joined}{LINE_BREAK}":
            joined += LINE_BREAK + comment
    return joined.removeprefix(LINE_BREAK)


def bracketed_comment(comment: str, block: ShownBlock) -> str:
    if block.is_cell:
        comment = re.sub(r"(\\.)|\|", lambda match: match[1] or "\\|", comment)
    return f"^[{comment}]" if comment else ""


def quotation_with_comment(highlight: Highlight) -> str:
    quotation = highlight.written_quotation or block_quotation(map(escaped, highlight.text.split("\n")))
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
    for left, right, target in _formulas_and_note_links(block):
        if target:  # A link is kept even if the passage cuts it.
            left, right = max(left, start), min(right, end)
        if start <= left < right <= end:
            ahead, text = escaped(shown.text[start:left]), shown.text[left:right]
            # After a `!`, the link would be a picture.
            yield re.sub(r"!\Z", r"\\!", ahead) + link(text, target) if target else ahead + text
            start = right
    yield escaped(re.sub(r"\n\s+", "\n", shown.text[start:end]))


def _formulas_and_note_links(block: ShownBlock) -> Iterator[tuple[int, int, str]]:
    """Yield where each formula and each link to a note is shown, with the link's target.

    Such a link must stay one, or its label could give an assistant the title of a note that is withheld.
    """
    if block.token.type == "math_block":
        yield block.start, block.end, ""
    opened, target = block.start, ""
    for child in block.children:
        if child.token.type == "link_open":
            opened, target = child.start, str(child.token.attrs["href"])
            target = "" if is_web_address(target) else target
        elif child.token.type == "link_close" and target:
            yield opened, child.end, target
            target = ""
        elif child.token.type == "wiki" and child.token.meta["name"]:
            yield child.start, child.end, child.token.meta["name"]
        elif child.token.tag == "math" and not target:
            yield child.start, child.end, ""


def block_quotation(blocks: Iterable[str]) -> str:
    text = "\n\n".join(block.strip() for block in blocks if block.strip())
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def escaped(text: str) -> str:
    """Escape a quotation or a comment, at whose end a word that starts with `^` would be hidden as a block's id."""
    return escape(text).replace("^", "\\^")

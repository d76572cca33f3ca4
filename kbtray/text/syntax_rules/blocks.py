"""This module parses callouts, and the formulas and comments that have lines of their own."""

import re

from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_HTML_COMMENT = re.compile(r"\s*<!--(?:(?!-->).)*+-->\s*", re.DOTALL)
_CALLOUT = re.compile(r"\[!([\w-]{1,40})\][+-]?[ \t\n]*")
_LONGEST_INLINE = 5000


def formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return _between("$$", "math_block", state, start, end, silent)


def comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return _between("%%", "hidden", state, start, end, silent)


def callouts(state: StateCore) -> None:
    """Move the `[!kind]` that opens a callout out of its text."""
    for quotation, inline in zip(state.tokens, state.tokens[2:], strict=False):
        opens_quotation = quotation.type == "blockquote_open" and inline.level == quotation.level + 2
        if opens_quotation and inline.type == "inline" and (callout := _CALLOUT.match(inline.content)):
            quotation.meta["callout"] = callout[1].lower()
            inline.content = inline.content[callout.end() :]


def is_html_comment(token: Token) -> bool:
    return token.type == "html_block" and bool(_HTML_COMMENT.fullmatch(token.content))


def _between(marker: str, kind: str, state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a block whose first line starts with the marker, and whose last line ends with the next one."""
    offset = state.bMarks[start] + state.tShift[start]
    if not state.src.startswith(marker, offset) or state.is_code_block(start):
        return False
    last, line = start, state.src[offset + len(marker) : state.eMarks[start]]
    may_have_gaps = kind == "hidden" or not line.strip()
    while marker not in line:
        last += 1
        if last >= end:
            return False
        line = state.src[state.bMarks[last] : state.eMarks[last]]
        if not may_have_gaps if state.isEmpty(last) else state.sCount[last] < state.blkIndent:
            return False
    if line.partition(marker)[2].strip():
        return False
    if silent:
        # The marker may close what an earlier line of the paragraph has opened.
        since = max(state.bMarks[state.line], offset - _LONGEST_INLINE)
        return state.src.count(marker, since, offset) % 2 == 0
    token = state.push(kind, "math" if kind == "math_block" else "", 0)
    token.content = state.getLines(start, last + 1, state.blkIndent, False).strip()[2:-2]
    token.markup, token.map = marker, [start, last + 1]
    state.line = last + 1
    return True

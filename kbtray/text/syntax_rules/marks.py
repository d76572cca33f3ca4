"""This module parses Obsidian's `==highlights==`, and the `^[comments]` that follow them."""

import re

from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_inline.state_inline import Delimiter, StateInline
from markdown_it.token import Token

from kbtray.text.inert import without_joiners
from kbtray.text.mark_signs import SIGNS, roles_of

_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def delimiter(state: StateInline, silent: bool) -> bool:
    if silent or not (signs := SIGNS.match(state.src, state.pos, state.posMax)):
        return False
    can_open, can_close = roles_of(signs)
    if can_open or can_close:
        state.push("text", "", 0).content = "=="
        state.delimiters.append(Delimiter(ord("="), 0, len(state.tokens) - 1, -1, can_open, can_close))
    else:
        state.append_pending(signs[0])
    state.pos = signs.end()
    return True


def comment(state: StateInline, silent: bool) -> bool:
    if silent or not state.src.startswith("^[", state.pos) or not _follows_delimiter(state):
        return False
    if (end := parseLinkLabel(state, state.pos + 1)) < 0:
        return False
    token = state.push("mark_comment", "", 0)
    token.markup = state.src[state.pos + 2 : end]
    words = "".join(map(_plain, state.md.inline.parse(token.markup, state.md, {}, [])))
    token.content = without_joiners(words).strip()
    state.pos = end + 1
    return True


def pair(state: StateInline) -> None:
    """Turn the delimiters that have found a partner into marks."""
    for delimiters in [state.delimiters, *(meta["delimiters"] for meta in state.tokens_meta if meta)]:
        for opener in delimiters:
            if opener.marker == ord("=") and opener.end >= 0:
                first, last = state.tokens[opener.token], state.tokens[delimiters[opener.end].token]
                first.type, first.nesting, last.type, last.nesting = "mark_open", 1, "mark_close", -1
                for token in (first, last):
                    token.tag, token.markup, token.content = "mark", "==", ""
    for previous, token in zip(state.tokens, state.tokens[1:], strict=False):
        if token.type == "mark_comment" and previous.type != "mark_close":
            token.type, token.content = "text", f"^[{token.markup}]"


def _follows_delimiter(state: StateInline) -> bool:
    last = state.delimiters[-1] if state.delimiters else None
    return bool(
        last and last.marker == ord("=") and last.token == len(state.tokens) - 1 and not state.pending
    )


def _plain(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak") or (
        token.type == "html_inline" and _LINE_BREAK.fullmatch(token.content)
    ):
        return "\n"
    return f"{token.markup}{token.content}{token.markup}" if token.tag == "math" else token.content

"""This module parses formulas, wiki links, comments and footnote references within a paragraph."""

import re

from markdown_it.rules_inline import StateInline
from mdit_py_plugins.footnote.index import footnote_ref

# Obsidian wants no space inside either dollar and no digit after the second, so "$5 and $10" is no formula.
_FORMULA = re.compile(
    r"\$\$(?P<display>(?:\\.|[^$\\]|\$(?!\$))++)\$\$|\$(?!\s)(?P<inline>(?:\\.|[^$\\])++)(?<!\s)\$(?!\d)",
    re.DOTALL,
)
_WIKI_LINK = re.compile(
    r"(!?)\[\[([^\[\]|#\n]{0,300}+)(?:#([^\[\]|\n]{0,300}+))?(?:\|([^\[\]\n]{0,300}+))?\]\](?!\()"
)
_HIDDEN = re.compile(r"%%.*?%%|<!--(?:(?!<!--).)*?-->|(?<![^ \n])\^[A-Za-z0-9-]{4,}+\Z", re.DOTALL)
_FOOTNOTE_REFERENCE = re.compile(r"\[\^[^\s\[\]]++\]")


def formula(state: StateInline, silent: bool) -> bool:
    if not (match := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("math_inline_double" if match["display"] else "math_inline", "math", 0)
        token.content, token.markup = (match["display"], "$$") if match["display"] else (match["inline"], "$")
    state.pos = match.end()
    return True


def wiki_link(state: StateInline, silent: bool) -> bool:
    match = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    bang, name, part, label = (group.strip() for group in match.groups(""))
    if not (name or part):
        return False
    if not silent:
        token = state.push("wiki", "", 0)
        token.content = label or " > ".join(filter(None, [name, part]))
        token.meta = {"name": name, "part": part, "label": label, "is_embedded": bool(bang)}
    state.pos = match.end()
    return True


def hidden(state: StateInline, silent: bool) -> bool:
    if not (match := _HIDDEN.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("hidden", "", 0)
    state.pos = match.end()
    return True


def footnote_reference(state: StateInline, silent: bool) -> bool:
    # WORKAROUND: The plug-in reads on to the next space at every `[^`, which takes quadratic time on a run of them.
    return bool(_FOOTNOTE_REFERENCE.match(state.src, state.pos, state.posMax)) and footnote_ref(state, silent)

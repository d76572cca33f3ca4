"""This module parses the Markdown of posts and cards. It is loaded only when a message has some.

Feishu's own tags become `feishu_tag` tokens (meta: `attributes`, and `closes` for an end tag). Any other HTML is text.
"""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from kbtray.text.syntax_rules.parser import InlineParser
from kbtray.text.syntax_rules.state import InlineState

_DEEPEST = 40
_TAG = re.compile(
    r"<(?P<holder>at|person|a|link)(?P<attributes>\s[^<>]{0,9000}+)>(?P<words>[^<]{0,1000}+)</(?P=holder)>"
    r"|<(?P<closes>/?)(?P<name>font|text_tag|number_tag|br|hr|[bius])(?:\s[^<>=]{1,20}=[^<>]{0,200}+|\s*/?)>"
)
_ATTRIBUTE = re.compile(r"""(?<=\s)(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_REST_OF_ADDRESS = re.compile(r"://(?:[^\s<>`*\[\]\\~]|~(?!~))+")


def parse(markdown: str, *, is_one_line: bool) -> list[SyntaxTreeNode] | None:
    """Return the blocks, or None if they are nested so deeply that the parser has left some out."""
    tokens = _PARSER.parseInline(markdown) if is_one_line else _PARSER.parse(markdown)
    is_too_deep = any(each.level >= _DEEPEST - 1 for top in tokens for each in (top, *(top.children or ())))
    return None if is_too_deep else SyntaxTreeNode(tokens).children


def _tag(state: StateInline, silent: bool) -> bool:
    if not (match := _TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("feishu_tag", match["holder"] or match["name"], 0)
        token.content = html.unescape(match["words"] or "")
        written = _ATTRIBUTE.findall((match["attributes"] or "").replace("&amp;", "&"))
        token.meta = {
            "attributes": {name: "".join(value) for name, *value in written},
            "closes": match["closes"],
        }
    state.pos = match.end()
    return True


def _bare_address(state: StateInline, silent: bool) -> bool:
    """Keep an address in one piece, so that its underscores are not read as emphasis."""
    if silent or not state.pending.endswith(("http", "https")):
        return False
    if not (match := _REST_OF_ADDRESS.match(state.src, state.pos, state.posMax)):
        return False
    state.pending += match[0].replace("&amp;", "&")
    state.pos = match.end()
    return True


class _Parser(MarkdownIt):
    """A _Parser leaves each address as it was written, since the writer decides what may be a link."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "tasklists": True, "maxNesting": _DEEPEST})
    parser.inline = InlineParser(InlineState)
    # In a chat, an indented line is no code, a rule under a line makes no heading, and `[1]: …` is meant to be seen.
    parser.enable(["table", "strikethrough"]).disable(["code", "lheading", "reference", "linkify"])
    parser.inline.ruler.before("autolink", "feishu_tag", _tag)
    parser.inline.ruler.before("autolink", "bare_address", _bare_address)
    parser.parse("a")  # The first use builds the lists of rules, which two threads must not do at once.
    return parser


_PARSER = _parser()

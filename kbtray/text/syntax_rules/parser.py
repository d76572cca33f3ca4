"""This module puts the parser together."""

from markdown_it import MarkdownIt
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.footnote import footnote_plugin

from kbtray.text.syntax_rules import blocks, inlines, marks
from kbtray.text.syntax_rules.state import InlineState, PositionState


class InlineParser(ParserInline):
    """An InlineParser is markdown-it-py's, with a state of our own, for which that library has no setting."""

    def __init__(self, state_class: type[InlineState]) -> None:
        super().__init__()
        self._state_class = state_class

    def parse(self, src: str, md: MarkdownIt, env: EnvType, tokens: list[Token]) -> list[Token]:
        state = self._state_class(src, md, env, tokens)
        self.tokenize(state)
        state.finish()
        for rule in self.ruler2.getRules(""):
            rule(state)
        return state.tokens


def _drop_hidden(state: StateCore) -> None:
    """Remove the comments and block ids, and the paragraphs that hold nothing else."""
    kept: list[Token] = []
    for token in state.tokens:
        if token.children:
            token.children = [child for child in token.children if child.type != "hidden"]
        if token.type == "paragraph_close" and kept[-1].content and not kept[-1].children:
            del kept[-2:]
        elif token.type != "hidden" and not blocks.is_html_comment(token):
            kept.append(token)
    state.tokens = kept


def _parser(state_class: type[InlineState]) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"breaks": True, "tasklists": True}).enable("table")
    parser.inline = InlineParser(state_class)
    parser.use(footnote_plugin)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "math_block", blocks.formula, {"alt": interrupts})
    parser.block.ruler.before("table", "comment_block", blocks.comment, {"alt": interrupts})
    parser.inline.ruler.disable("linkify")
    parser.inline.ruler.at("footnote_ref", inlines.footnote_reference)
    parser.inline.ruler.before("link", "mark", marks.delimiter)
    parser.inline.ruler.before("link", "mark_comment", marks.comment)
    parser.inline.ruler.before("link", "math_inline", inlines.formula)
    parser.inline.ruler.before("link", "wiki", inlines.wiki_link)
    parser.inline.ruler.before("link", "hidden", inlines.hidden)
    parser.inline.ruler2.after("emphasis", "mark", marks.pair)
    parser.core.ruler.before("inline", "callouts", blocks.callouts)
    parser.core.ruler.after("inline", "drop_hidden", _drop_hidden)
    if state_class is PositionState:
        parser.disable(["fragments_join", "text_join"])
    parser.parse("a")  # The first use builds the lists of rules, which two threads must not do at once.
    return parser


PARSER = _parser(InlineState)
POSITION_PARSER = _parser(PositionState)

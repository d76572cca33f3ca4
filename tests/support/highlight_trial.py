"""The trial that highlighting must pass on any passage of any note. The tests and the benchmark both run it."""

import random
import re

from kbtray.text.highlighting import with_highlight, without_highlight
from kbtray.text.highlights import highlights_in
from kbtray.text.markdown import readable
from kbtray.text.passage_finding import visible
from kbtray.text.shown import ShownText
from kbtray.text.syntax import parse

COMMENTS = [
    "",
    "",
    "worth a second look",
    "这里不对。",
    "a] [b | c\\| ==d== $e$ #tag `f` **g** <b> %%h%% \\",
    "two\nlines ^[a] [key:: value] <% tp.file.title %>",
]


def shown(markdown: str) -> ShownText:
    return ShownText(markdown, parse(markdown))


def outline(markdown: str) -> list[object]:
    """Return every token but those of highlights, with neighbouring text joined."""
    tokens: list[object] = []
    for block in parse(markdown):
        for token in block.children or [block]:
            if token.type == "text" and tokens and isinstance(tokens[-1], str):
                tokens[-1] += token.content
            elif token.type == "text" and token.content:
                tokens.append(token.content)
            elif token.type != "text" and not token.type.startswith("mark_"):
                tokens.append((token.type, token.tag, token.attrs, token.content))
    return tokens


def any_passage(text: ShownText, chance: random.Random) -> tuple[int, int]:
    """Return a stretch of the shown text, which may start and end anywhere, even inside a word."""
    while True:
        start = chance.randrange(len(text.text))
        end = start + chance.randint(1, chance.choice([5, 40, 200, 600]))
        if visible(text.text[start:end]):
            return start, end


def check_passage(markdown: str, passage: str, before: str, comment: str) -> bool:
    """Highlight a passage of a note that has no highlight, remove it, and return whether it was marked in place."""
    marked = with_highlight(markdown, passage, comment, before)
    [highlight] = highlights_in(marked)
    assert visible(passage) in visible(highlight.text), "the highlight lacks the passage"
    assert highlight.comment == comment, "the comment has changed"
    if highlight.is_quotation:
        assert marked.startswith(markdown.rstrip("\r\n")), "the text has changed"
    else:
        assert outline(re.sub("\r+\n", "\n", marked)) == outline(re.sub("\r+\n", "\n", markdown)), (
            "it looks different"
        )
    assert readable(marked) == readable(markdown), "search reads it differently"
    assert with_highlight(marked, passage, comment, before) == marked, "a second time changes it"
    assert without_highlight(marked, 0) == markdown, "the original does not return"
    return not highlight.is_quotation

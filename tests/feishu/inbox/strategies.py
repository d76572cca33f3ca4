"""Awkward text and JSON for the property tests, and what a Markdown viewer makes of the result."""

import json
import re

from hypothesis import strategies as st
from markdown_it import MarkdownIt

URL = "https://a.example/x"
_PIECES = [
    *'![]()<>`*_~\\|#-$&:=+"\n\r\t 字a1.\u2028\x1b\u3000',
    *("```", "~~~", "**", "\n\n", "    ", "1. ", "](", "![", "[x]: ", "&lt;", "<!--", "@_user_1", "@_all"),
    *(URL, "//a.example/p.png", "javascript:alert(1)", "file:///a", "<script>", "<img src=x", "<img src=x>"),
]
MARKUP = st.lists(st.sampled_from(_PIECES), max_size=8).map("".join)
_OWN_TAG = re.compile(r"</?(?:u|em|strong|del|br)>")
_VIEWER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_VIEWER.validateLink = lambda _: True  # not every viewer refuses a script's address


def any_json(keys, *values):
    """Objects with these keys, nested in any way."""
    odd = st.sampled_from([None, True, -1, 0, 10**13, 10**30, 1.5, "", "7", "\ud800", *values])
    return st.recursive(
        odd | MARKUP,
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys.split()), inner, max_size=4)
        ),
        max_leaves=10,
    )


@st.composite
def damaged(draw, whole, replacements):
    """A valid value with one part, at any depth, replaced."""
    root = [json.loads(json.dumps(draw(whole)))]
    places, waiting = [], [root]
    while waiting:
        holder = waiting.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            waiting += [holder[key]] * isinstance(holder[key], dict | list)
    holder, key = places[draw(st.integers(0, len(places) - 1))]
    holder[key] = draw(replacements)
    return root[0]


def tokens_of(markdown):
    return [each for block in _VIEWER.parse(markdown) for each in (block, *(block.children or ()))]


def shown(markdown):
    """The text that a reader sees, without white space."""
    kinds = ("text", "code_inline", "fence", "code_block")
    return squeezed("".join(token.content for token in tokens_of(markdown) if token.type in kinds))


def squeezed(text):
    return "".join(text.replace("\x1b", "").split())


def assert_harmless(markdown):
    """It can be saved, and viewing it loads and runs nothing."""
    assert b"\x1b" not in markdown.encode()
    for token in tokens_of(markdown):
        assert token.type != "image", markdown
        if token.type.startswith("html"):
            assert "<" not in _OWN_TAG.sub("", token.content), markdown
        if token.type == "link_open":
            assert not token.attrs["href"].lower().startswith(("javascript:", "file:")), markdown

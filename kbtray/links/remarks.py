"""This module tells a remark on a link from a text that merely holds one."""

import re

from kbtray.links.one_time import is_secret
from kbtray.links.share_text import gives_a_code, is_text_message
from kbtray.text.folding import one_line

_MOST_WORDS = 30  # Two Chinese characters count as one word.
_MOST_CHARACTERS = 240
_MOST_LINES = 2  # besides one that holds only the link
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’]\w+)?")
_LINK = "\0"  # This stands for the link among the words.
_MARKDOWN_LINK = re.compile(rf"(?<!!)\[([^\[\]\n]*)\]\({_LINK}\)")
_ENCLOSED_LINK = re.compile(rf"(?<!\])[(（<“「【]\s*{_LINK}\s*[)）>”」】]")
_CODE_OR_MARKUP = re.compile(
    rf"""
    [=(:,]\s*["'`]{_LINK} | ={_LINK} | \]\({_LINK}          # a string, a value or a picture
    | {_LINK}["']?\s+(?:[|>]|&&) | (?<!\S)--?[A-Za-z]       # a pipe or an option
    | [{{}}] | </?[A-Za-z][^<>\n]*> | ```
    | ^\s*(?:\$|\#{{1,6}}|[-*]\ \[[ x]\])\s | ^---$         # a prompt, a heading, a task or front matter
    | ^\s*(?:sudo|curl|wget|GET|POST|git\ (?:clone|remote)|(?:pip3?|npm|cargo|brew)\ install)\s
    """,
    re.VERBOSE | re.MULTILINE,
)
_JOINING = " ,，:：;；、-–—→"


def read_remark(before: str, url: str, after: str) -> str | None:
    """Return the few words around a link as a remark on it, or None if the whole is a text in its own right.

    That is so of anything long, of code, and of a message whose link might be used up by fetching it.
    """
    text = f"{before}{_LINK}{after}"
    if len(text) > _MOST_CHARACTERS or text.count(_LINK) > 1:
        return None
    text = _ENCLOSED_LINK.sub(_LINK, _MARKDOWN_LINK.sub(rf"\1 {_LINK}", text))
    lines = [line for line in text.splitlines() if _WORD.search(line)]
    if len(lines) > _MOST_LINES or len(_WORD.findall(text)) > _MOST_WORDS or _CODE_OR_MARKUP.search(text):
        return None
    words = _joined(*map(one_line, text.split(_LINK)))
    return None if is_secret(url) or gives_a_code(words) or is_text_message(words) else words


def _joined(before: str, after: str) -> str:
    """Close the gap that the link leaves, and drop the punctuation that only led to it or away from it."""
    if not _WORD.search(before):
        return after.lstrip(f"{_JOINING}.。")
    if after[:1] in ",，;；.。!！?？":  # This holds too if nothing follows the link.
        return before.rstrip(_JOINING) + after
    return f"{before} {after}"

"""This module reads Markdown as plain text, and writes plain text as Markdown.

It uses patterns and no parser, because indexing reads every note, and a full parser would double the time it takes.
Only a text with highlights is parsed, to take them out. Their comments are no part of the text.
"""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from kbtray.text.highlights import highlights_in, may_have_highlights, without_highlights
from kbtray.text.inert import FENCE, inert

_FENCE = re.compile(FENCE)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_LINE_MARKS = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}\.) +(?:\[[ xX]\] )?)?")
_RULE = re.compile(r"[-=*_|: \t]{3,}")
_CELL_EDGE = re.compile(r" ?(?<!\\)\|[ |]*")
_TARGET = r"\((?:\\.|[^()\\]|\([^()]{0,200}\)){0,3000}+\)"
_INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<ticks>`{2,20}+)(?P<long_code>(?:[^`]|(?!(?P=ticks))`++){1,2000}+)(?P=ticks)|`(?P<code>[^`]+)`"
    r"|!?\[\[(?P<wiki>[^\[\]]+)\]\]"
    rf"|!?\[(?P<label>(?:\\.|[^\[\]\\]|\[[^\[\]]{{0,300}}\]){{0,1000}}+)\]{_TARGET}"
    r"|(?P<mark>\*{1,3}|~~)(?P<styled>[^\s*~](?:[^*~]{0,1000}?[^\s*~\\])?)(?P=mark)"
    r"|<(?P<address>https?://[^\s<>]+)>"
    r"|(?P<entity>&#?\w{2,8};)"
    r"|(?P<gap></?(?:br|td|th|tr|p|li)\b[^<>]{0,200}>)"
    r"|</?(?:b|i|u|del|em|strong|sub|sup|mark|span|table|thead|tbody|img|a|div|details|summary)\b[^<>]{0,500}>"
)
_SPECIAL = re.compile(
    r"[\\`*\[\]$|~]|<(?!%)|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|==|%%|^[ \t]*(?:[#>+=-]|\d+[.)](?= |$))", re.MULTILINE
)
_TAG = re.compile(r"#(?<!\S#)(?=\d*(?:[^\W\d]|[/-]\w))([\w/-]+)")


@dataclass(frozen=True)
class Heading:
    """A Heading is one heading of a note, with where it starts in the text that `readable` returns."""

    offset: int
    level: int
    text: str


def readable(markdown: str) -> tuple[str, list[Heading]]:
    """Return the text without its markup, code included, and its headings."""
    lines, headings, offset = [], [], 0
    for line, level, _ in _lines(without_highlights(markdown)):
        if level:
            headings.append(Heading(offset, level, line))
        lines.append(line)
        offset += len(line) + 1
    return "\n".join(lines), headings


def prose(markdown: str) -> str:
    """Return the text without its markup and without its blocks of code."""
    return "\n".join(line for line, _, is_code in _lines(without_highlights(markdown)) if not is_code)


def blocks(markdown: str) -> list[str]:
    """Cut the text at each empty line that is outside a fence and is followed by a line that is not indented."""
    found: list[list[str]] = [[]]
    fence = ""
    for piece in markdown.split("\n\n"):
        if found[-1] and not fence and not piece.startswith((" ", "\t")):
            found.append([])
        found[-1].append(piece)
        for line in piece.split("\n"):
            fence = _fence_after(line, fence)
    return ["\n\n".join(pieces) for pieces in found]


def first_heading(markdown: str) -> str:
    # Only the heading is parsed for highlights, so that a long note's title is quick to read.
    written = next((line for line, level, _ in _lines(markdown, str) if level), "")
    return _inline(without_highlights(f"# {written}").removeprefix("# "))


def inline_tags(markdown: str) -> list[str]:
    """Return Obsidian's `#tags`, which do not count in code or in links."""
    # A highlight's `==` or `^[` may stand between a tag and the space before it.
    if not (_TAG.search(markdown) or ("#" in markdown and may_have_highlights(markdown))):
        return []
    comments = (highlight.written_comment for highlight in highlights_in(markdown))
    text = "\n".join([*comments, without_highlights(markdown)])
    lines = (line for line, _, is_code in _lines(text, _without_markup) if not is_code)
    return [tag for line in lines for tag in _TAG.findall(line)]


def escape(text: str) -> str:
    """Return Markdown that shows exactly this text, whether it stands in a paragraph, a link's label or a table.

    It knows nothing of its surroundings, so it escapes every character that could be markup, on any number of
    lines. Converters do know them, and use `escaping.escape_text`, which adds far fewer backslashes.
    """
    return inert(_SPECIAL.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", text))


def fenced(code: str, language: str = "") -> str:
    """Return a block of code whose fence is longer than any run of backticks in the code."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return inert(f"{fence}{language}\n{code.strip(chr(10))}\n{fence}")


def link(label: str, target: str) -> str:
    """Return a Markdown link, with its label and its target escaped."""
    target = re.sub(r"[\s()<>\\]", lambda match: quote(match[0]), target)
    return f"[{escape(' '.join(label.split()))}]({target})"


def _inline(text: str) -> str:
    return _INLINE.sub(_shown, text)


def _shown(match: re.Match[str]) -> str:
    if nested := match["label"] or match["styled"]:
        return _inline(nested)
    if match["entity"]:
        return html.unescape(match["entity"])
    if match["gap"]:
        return " "
    return match["escaped"] or match["code"] or match["long_code"] or match["wiki"] or match["address"] or ""


def _without_markup(text: str) -> str:
    """Replace code, links and other markup with an asterisk, and keep only plain and emphasised text."""
    return _INLINE.sub(lambda match: _without_markup(match["styled"]) if match["styled"] else "*", text)


def _lines(markdown: str, shown: Callable[[str], str] = _inline) -> Iterator[tuple[str, int, bool]]:
    """Yield each line that has text, as its text, its heading level, and whether it is code."""
    fence = ""
    for line in markdown.split("\n"):
        if not line.strip():
            continue
        earlier_fence, fence = fence, _fence_after(line, fence)
        if earlier_fence and fence:
            yield line, 0, True
        elif earlier_fence or fence:
            continue
        elif heading := _HEADING.match(line):
            yield shown(heading[2].rstrip()), len(heading[1]), False
        elif not _RULE.fullmatch(line) and (text := shown(_unmarked(line)).strip()):
            yield text, 0, False


def _fence_after(line: str, fence: str) -> str:
    """Return the fence that is open after this line, given the one that was open before it."""
    if not (marker := _FENCE.match(line)):
        return fence
    if not fence:
        return marker["fence"]
    return "" if marker["fence"].startswith(fence) and not line[marker.end() :].strip() else fence


def _unmarked(line: str) -> str:
    """Return the line without the marks of a list, a quotation or a table's row."""
    line = _LINE_MARKS.sub("", line, count=1)
    return _CELL_EDGE.sub(" ", line) if line.startswith("|") else line

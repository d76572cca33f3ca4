"""This module works out where in the source the `==` of a passage go.

A mark cannot cross the edge of emphasis or of a link, or leave its line, so a passage may need several. A mark goes
around emphasis or a link that it covers, and inside one that it covers only in part.
"""

import re
from collections.abc import Iterator

from kbtray.text.highlights import Span
from kbtray.text.passage_finding import visible
from kbtray.text.shown import HTML_TAG, ShownBlock, ShownText

# A mark inside a bare address or a tag would break it.
_ADDRESS = re.compile(r"[A-Za-z]{1,10}://(?:(?![<>\"`])[!-~])*[A-Za-z0-9/=#_-]")
_TAG = re.compile(r"(?<!\S)#[\w/-]+")
_BREAKS = ("softbreak", "hardbreak")


def widened(shown: ShownText, span: Span) -> Span:
    """Return the passage with the whole of any code span, formula, wiki link, address or tag that it cuts."""
    start, end = span
    for block in shown.blocks_between(start, end):
        for left, right in _indivisible(shown, block) if block.children else ():
            start = left if left < start < right else start
            end = right if left < end < right else end
    return start, end


def roomier(shown: ShownText, span: Span) -> Iterator[Span]:
    """Yield ever wider passages, for one whose marks would join or disturb the markup beside them."""
    text, (start, end) = shown.text, span
    blocks = shown.blocks_between(start, end)
    ahead = re.search(
        r"(?:[^\W_]{1,20}|\S)?[= ]*[!-~]{0,40}\Z", text[max(blocks[0].start, start - 80) : start]
    )
    behind = re.match(r"[!-~]{0,40}[= ]*(?:[^\W_]{1,20}|\S)?", text[end : blocks[-1].end])
    assert ahead and behind
    left, right = start - len(ahead[0].lstrip()), end + len(behind[0].rstrip())
    yield from (widened(shown, wider) for wider in [(left, end), (start, right), (left, right)])


def source_spans(shown: ShownText, span: Span) -> list[Span] | None:
    """Return the stretches of the source to mark, in the order shown, or None if the passage is not all prose."""
    spans = []
    for block in shown.blocks_between(*span):
        if block.token.type != "inline" and visible(shown.text[block.start : block.end]):
            return None
        for run in _runs(shown, block, span):
            start, end = (shown.source_offset(block.token, offset) for offset in run)
            if start is None or end is None:
                return None
            spans.append((start, end))
    return spans or None


def _indivisible(shown: ShownText, block: ShownBlock) -> Iterator[Span]:
    yield from (match.span() for match in _ADDRESS.finditer(shown.text, block.start, block.end))
    is_in_autolink = False
    for child in block.children:
        if child.token.markup == "autolink":
            is_in_autolink = child.token.nesting > 0
        if child.token.type != "text" or is_in_autolink:
            yield child.start, child.end
        else:
            yield from (match.span() for match in _TAG.finditer(shown.text, child.start, child.end))


def _runs(shown: ShownText, block: ShownBlock, span: Span) -> Iterator[Span]:
    """Yield the stretches of a block's content that each get one mark."""
    partners = _partners(block)
    run: list[int] = []
    index = 0
    while index < len(block.children):
        last = partners.get(index, index)
        is_element = last > index and _is_covered(shown, block, index, last, span)
        if is_element:
            first, closing = block.children[index].token, block.children[last].token
            # The outer asterisk of `**` is an empty token of its own.
            outer = 1 if first.type == "strong_open" else 0
            run += [first.meta["start"] - outer, closing.meta["end"] + outer]
        elif last != index or block.children[index].token.type in _BREAKS:
            if run:
                yield run[0], run[-1]
            run = []
        else:
            run += _selected(shown, block, index, span)
        index = last + 1 if is_element else index + 1
    if run:
        yield run[0], run[-1]


def _selected(shown: ShownText, block: ShownBlock, index: int, span: Span) -> list[int]:
    """Return where the visible part of a token that is in the passage starts and ends, or nothing if it has none."""
    child = block.children[index]
    start, end = max(child.start, span[0]), min(child.end, span[1])
    if (
        child.token.type == "footnote_ref"
        and "label" not in child.token.meta
        and _follows_passage(block, index, span)
    ):
        # Just after a mark, this footnote would become a comment, so the mark takes it in.
        return [child.token.meta["start"], child.token.meta["end"]]
    if not (seen := visible(text := shown.text[start:end])):
        return []
    if child.token.type != "text":
        return [child.token.meta["start"], child.token.meta["end"]]
    offset = child.token.meta["start"] + start - child.start
    return [offset + text.index(seen[0]), offset + text.rindex(seen[-1]) + 1]


def _follows_passage(block: ShownBlock, index: int, span: Span) -> bool:
    return block.start < block.children[index].start and span[0] < block.children[index].start <= span[1]


def _is_covered(shown: ShownText, block: ShownBlock, first: int, last: int, span: Span) -> bool:
    """Return whether an element has text, all of it in the passage, and stays on one line."""
    text, start, end = shown.text, block.children[first].start, block.children[last].end
    outside = text[start : min(span[0], end)] + text[max(span[1], start) : end]
    return bool(visible(text[start:end])) and not visible(outside) and "\n" not in text[start:end]


def _partners(block: ShownBlock) -> dict[int, int]:
    """Return the index of each closing token by that of its opening one, and the reverse. HTML tags count too.

    An element with no text, such as a linked picture, is left out, since a mark may simply run over it.
    """
    partners: dict[int, int] = {}
    opened: dict[str, list[int]] = {}
    for index, child in enumerate(block.children):
        name, nesting = child.token.tag, child.token.nesting
        if child.token.type == "html_inline" and (tag := HTML_TAG.fullmatch(child.token.content)):
            name, nesting = f"<{tag['name'].lower()}", -1 if tag["closes"] else 1
        if nesting > 0:
            opened.setdefault(name, []).append(index)
        elif nesting < 0 and opened.get(name):
            first = opened[name].pop()
            if block.children[first].end < child.start:
                partners |= {first: index, index: first}
    return partners

"""This module finds the headings among the paragraphs, by their type, their numbers and the outline."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kbtray.capture.files.readers.layout import signs
from kbtray.capture.files.readers.layout.levels import levels_of
from kbtray.capture.files.readers.layout.page import RECOGNISED, Block, Font, Kind

_LARGER = 1.13
_LONGEST = 200
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\u2fff]")
_NUMBER_OF_ANY_LIST = re.compile(r"\d+[. 、](?!\d)")


class OutlineEntry(NamedTuple):
    page: int
    depth: int
    title: str


def mark_headings(
    blocks: Sequence[Block], outline: Sequence[OutlineEntry], body_size: float, body_font: Font
) -> None:
    """Give each block that is a heading its level."""
    short = [
        block
        for block in blocks
        if block.kind is Kind.TEXT
        and len(block.lines) < 5
        and not block.goes_on_in
        and len(block.text) < _LONGEST
    ]
    listed = _in_outline(short, outline)
    following = dict(pairwise(blocks))
    largest = max((block.size for block in short if block.column.page == 0), default=0)
    headings = [
        block
        for block in short
        if block in listed
        or (_stands_out(block, following.get(block), body_size, body_font) and not _is_byline(block, largest))
    ]
    for block, level in levels_of(headings, listed).items():
        block.level = level


def _in_outline(blocks: Sequence[Block], outline: Sequence[OutlineEntry]) -> dict[Block, int]:
    """Return the depth of each block that the outline names. The outline may leave out a heading's number."""
    pages = {entry.page for entry in outline}
    on_page: defaultdict[int, list[tuple[str, Block]]] = defaultdict(list)
    for block in blocks:
        if block.column.page in pages:
            on_page[block.column.page].append((signs.letters(block.text), block))
    depths: dict[Block, int] = {}
    for entry in outline:
        title = signs.letters(entry.title)
        named = [
            block
            for text, block in on_page[entry.page]
            if title and block not in depths and _is_named(block, text, title)
        ]
        if named:
            depths[max(named, key=lambda block: (block.size, block.lines[0].is_bold))] = entry.depth
    return depths


def _is_named(block: Block, text: str, title: str) -> bool:
    is_numbered = text.endswith(title) and len(text) - len(title) < 12
    return text == title or (is_numbered and signs.section_depth(block.text) is not None)


def _stands_out(block: Block, following: Block | None, body_size: float, body_font: Font) -> bool:
    text, first = block.text, block.lines[0]
    is_other = signs.BULLET.match(text) or signs.CAPTION.match(text) or _is_in_contents(block)
    if is_other or first.font == RECOGNISED or not _WORD.search(text):
        return False
    is_sentence = text.endswith((".", "。", ",", "，", ";", "；")) and not text.isupper()
    if block.size > _LARGER * body_size:
        return not is_sentence or (len(text) < 60 and (first.is_bold or block.size > 1.4 * body_size))
    is_brief = len(block.lines) < 3 and len(text) < 120 and not is_sentence
    if not (is_brief and following and block.size > 0.85 * body_size):
        return False
    depth = signs.section_depth(text)
    if all(line.is_bold for line in block.lines) and not body_font.is_bold:
        if signs.ITEM_NUMBER.match(text) and not first.spans[0].font.is_bold:
            return False
        # Small bold type is more often a label than a heading.
        is_full_size = block.size > 0.93 * body_size and not text[0].islower()
        return is_full_size or depth is not None or text.isupper()
    return depth is not None and _opens_section(block, depth, following, body_size, body_font)


def _is_in_contents(block: Block) -> bool:
    *_, title, number = [block.lines[-1].spans[0], *block.lines[-1].spans]
    is_page = number.text.isdigit() and number.left - title.right > 3 * block.size
    return is_page or bool(signs.LEADER.search(block.text))


def _opens_section(block: Block, depth: int, following: Block, body_size: float, body_font: Font) -> bool:
    """Return whether a numbered line in ordinary type has a paragraph below it. An item has the next item there."""
    text = block.text
    is_phrase = text.partition(" ")[2][:1].islower()  # "2.5 cups of flour"
    if is_phrase or following.kind is not Kind.TEXT or len(text) > 70 or signs.ends_sentence(text):
        return False
    following_depth = signs.section_depth(following.text)
    opens_text = len(following.lines) > 1 if following_depth is None else following_depth > depth
    is_in_own_type = block.lines[0].font.name != body_font.name or block.size > 1.04 * body_size
    is_evident = is_in_own_type or text.isupper() or not _NUMBER_OF_ANY_LIST.match(text)
    return opens_text and is_evident and block.size > 0.89 * body_size


def _is_byline(block: Block, largest: float) -> bool:
    """Return whether this is one of the lines that stand in large type under the title."""
    line, column = block.lines[0], block.column
    is_plain = not line.is_bold and signs.section_depth(block.text) is None and not block.text.isupper()
    return column.page == 0 and is_plain and block.size < largest and line.left > column.left + 2 * line.size


def with_labels_joined(blocks: Sequence[Block]) -> list[Block]:
    """Make one heading of a label such as "Chapter 2" and the title below it."""
    joined: list[Block] = []
    for block in blocks:
        is_under_label = joined and joined[-1].level and signs.is_chapter_label(joined[-1].text)
        if is_under_label and block.level and signs.section_depth(block.text) is None:
            label = joined.pop()
            block.lines, block.level = [*label.lines, *block.lines], min(label.level, block.level)
        joined.append(block)
    return joined

"""This module gathers the lines of a column into paragraphs, items, listings and tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from kbtray.capture.files.readers.layout import listings, signs
from kbtray.capture.files.readers.layout.page import (
    NO_SPACE,
    RECOGNISED,
    SMALLER,
    Block,
    Column,
    Kind,
    Line,
)
from kbtray.capture.files.readers.layout.tables import with_tables

_WIDEST_STEP = 3.3  # from one line of a paragraph to the next, in units of the type's size
_SHORTEST_WRAPPED = 10


def usual_steps(columns: Iterable[Sequence[Line]]) -> dict[int, float]:
    """Return the usual distance between the lines of a paragraph, for each size of type."""
    steps: defaultdict[int, Counter[float]] = defaultdict(Counter)
    for lines in columns:
        right = max(line.right for line in lines)
        for above, line in pairwise(lines):
            step = line.baseline - above.baseline
            is_full = above.right > right - 4 * above.size and above.width > _SHORTEST_WRAPPED * above.size
            is_open = not (line.text[0].isupper() or signs.ends_sentence(above.text))
            if is_full and is_open and step < _WIDEST_STEP * line.size:
                steps[round(line.size)][round(step, 1)] += 1
    return {size: max(counts, key=lambda step: (counts[step], -step)) for size, counts in steps.items()}


def blocks_of(lines: Sequence[Line], column: Column, steps: Mapping[int, float]) -> list[Block]:
    blocks: list[Block] = []
    for found, rows in with_tables(_with_bare_numbers_marked(lines)):
        if rows and (found[0].table or not all(map(listings.is_code, found))):
            blocks.append(Block(Kind.TABLE, found, column, rows))
            continue
        for line in chain.from_iterable(map(_apart, found)):
            if blocks and _belongs_to(blocks[-1], line, steps):
                blocks[-1].lines.append(line)
            else:
                blocks.append(Block(Kind.CODE if listings.is_code(line) else Kind.TEXT, [line], column))
    return listings.with_plain_listings(blocks)


def _apart(line: Line) -> list[Line]:
    """Return the texts that stand far apart in a picture, which are seldom one sentence."""
    return line.cells if line.font == RECOGNISED and line.is_parted else [line]


def _with_bare_numbers_marked(lines: Sequence[Line]) -> list[Line]:
    """Give a full stop to the numbers of a list that has none, which would otherwise be taken for a table."""
    marked = list(lines)
    for start in (place for place, line in enumerate(lines) if line.spans[0].text == "1"):
        if start and len(lines[start - 1].cells) > 1 and not signs.MARKER.match(lines[start - 1].text):
            continue  # That is the heading of a table.
        items: list[int] = []
        for place in range(start, len(lines)):
            number, *text = lines[place].cells
            if (
                number.text == str(len(items) + 1)
                and len(text) == 1
                and text[0].left - number.right < 3 * number.size
            ):
                items.append(place)
            elif not items or text or number.left < lines[start].spans[1].left - 1:
                break
        if len(items) > 1 and not any(lines[place].is_bold or lines[place].font.is_fixed for place in items):
            for place in items:
                first, *rest = lines[place].spans
                marked[place] = Line([replace(first, text=f"{first.text}."), *rest])
    return marked


def _belongs_to(block: Block, line: Line, steps: Mapping[int, float]) -> bool:
    if block.kind is Kind.CODE:
        return listings.continues(block.lines, line)
    return block.kind is Kind.TEXT and _continues(block, line, steps)


def _continues(block: Block, line: Line, steps: Mapping[int, float]) -> bool:
    above = block.lines[-1]
    size, step = max(above.size, line.size), line.baseline - above.baseline
    if not is_alike(above, line) or step > _WIDEST_STEP * size or _starts_anew(block, line):
        return False
    runs_on = signs.runs_on(above.text, line.text)
    if step < size / 2 or (not runs_on and (above.is_parted or line.is_parted)):
        return False
    if len(block.lines) > 1 and (own_step := above.baseline - block.lines[-2].baseline) > size:
        is_next = step < own_step + (0.6 if runs_on or line.is_formula else 0.25) * size
    else:
        usual = steps.get(round(line.size), 1.5 * size)
        is_open = runs_on or (_is_open_chinese(above) and _room(block) < 1.5 * size)
        is_next = step < max(usual + 0.25 * size, 1.3 * size) or (is_open and _room(block) < 8 * size)
    if not is_next:
        return False
    if listings.is_code(line):
        is_in_line = line.left < above.left + size and not signs.ends_sentence(above.text)
        return is_in_line and _room(block) < _first_word(line) and above.width > 20 * size
    if _is_centred_under(above, line):
        is_display = above.is_bold or above.size > 13
        is_open = not signs.ends_sentence(above.text) and above.width > 25 * size
        return (
            (runs_on and above.width > 12 * size)
            or is_open
            or (is_display and step < 1.5 * size and signs.section_depth(line.text) is None)
        )
    return (runs_on or _is_in_line(block, line)) and _was_wrapped(block, line)


def is_alike(above: Line, line: Line) -> bool:
    """Return whether two lines are in one style, or the style changes within one of them."""
    if min(above.size, line.size) < 0.94 * max(above.size, line.size):
        sizes = {span.size for span in line.spans} & {span.size for span in above.spans}
        if not sizes or max(sizes) < SMALLER * min(above.size, line.size):
            return False
    if above.is_bold == line.is_bold or above.spans[-1].font.is_bold == line.spans[0].font.is_bold:
        return True
    return signs.runs_on(above.text, line.text) and above.width > 20 * above.size


def _starts_anew(block: Block, line: Line) -> bool:
    """Return whether a line opens an item. A dash or a number may also come to the front by chance."""
    above = block.lines[-1]
    if signs.LEADER.search(above.text) or line.text[0] in signs.BULLETS:
        return True
    first = block.lines[0]
    if not signs.MARKER.match(line.text):  # In a list of terms, each opens with a bold one.
        is_term = all(each.spans[0].font.is_bold and not each.is_bold for each in (first, line))
        return is_term and signs.ends_sentence(above.text)
    is_next_item = signs.MARKER.match(first.text) and line.left < first.left + line.size
    return bool(is_next_item) or signs.ends_sentence(above.text) or above.text[-1] in ";；"


def _is_centred_under(above: Line, line: Line) -> bool:
    shift = line.left - above.left
    return abs(shift) > 0.3 * line.size and abs(shift + line.right - above.right) < 0.3 * line.size


def _is_in_line(block: Block, line: Line) -> bool:
    """Return whether a line starts where the next line of this paragraph would."""
    above = block.lines[-1]
    shift = (line.left - above.left) / line.size
    if abs(shift) < 0.7:
        return True
    if len(block.lines) > 1:
        return False
    if shift < 0:
        return shift > -5  # The first line was indented.
    # The first line hangs out, as in a list or a bibliography.
    is_full = _room(block) < _first_word(line)
    return bool(signs.MARKER.match(above.text)) or (is_full and not signs.ends_sentence(above.text))


def _was_wrapped(block: Block, line: Line) -> bool:
    """Return whether the block's last line ended for want of room, and not on purpose."""
    above = block.lines[-1]
    size, word = above.size, _first_word(line)
    is_open = not signs.ends_sentence(above.text)
    runs_on = signs.runs_on(above.text, line.text)
    if above.width < _SHORTEST_WRAPPED * size and not (runs_on and _room(block) < word):
        return size > 15 and is_open and _room(block) < word and above.width > 6 * size
    if block.column.right - block.column.left > 14 * size and _room(block) < word:
        return runs_on or above.width > 18 * size or len(block.lines) > 1 or line.width < above.width + size
    # The paragraph may be narrower than its column, as a quotation or an abstract is.
    room = max(each.right for each in (*block.lines[-4:], line)) - above.right
    if runs_on:
        return room < word + 0.3 * above.width and (above.width > 16 * size or room < word)
    is_flush = abs(above.right - line.right) < 0.1 * size
    is_known = len(block.lines) > 1 or is_flush or (is_open and above.width > 26 * size)
    return is_known and room < word + (0.15 * above.width if is_open and not _is_open_chinese(above) else 0)


def _is_open_chinese(line: Line) -> bool:
    return bool(NO_SPACE.match(line.text[-1])) and not signs.ends_sentence(line.text)


def _room(block: Block) -> float:
    return block.column.right - block.lines[-1].right


def _first_word(line: Line) -> float:
    """Return the room that the first word of a line would have needed on the line above."""
    if NO_SPACE.match(line.text):
        return 2.1 * line.size  # A character may have been carried over with its punctuation.
    word = NO_SPACE.split(line.text.partition(" ")[0], maxsplit=1)[0]
    first = line.spans[0]
    letter = min((first.right - first.left) / len(first.text), 0.65 * line.size)
    return 1.15 * letter * (len(word) + 1) + 0.3 * line.size


def join_across_columns(blocks: Sequence[Block], body_size: float) -> list[Block]:
    """Join the parts of each block that the end of a column has cut. What stood between them follows it."""
    joined: list[Block] = []
    for block in blocks:
        for earlier in reversed(joined[-20:]):
            last = (earlier.goes_on_in or [earlier])[-1]
            if _is_rest(last, block):
                earlier.goes_on_in.append(block)
                break
            if not _may_stand_between(earlier, block, body_size):
                joined.append(block)
                break
        else:
            joined.append(block)
    return joined


def _may_stand_between(between: Block, block: Block, body_size: float) -> bool:
    """Return whether `between` is a footnote, a figure or the like, which was set wherever there was room."""
    if between.kind is Kind.MARKDOWN:
        return True
    if not block.lines:
        return False
    if between.kind is Kind.TEXT and signs.CAPTION.match(between.lines[0].text):
        return block.kind is Kind.TEXT
    is_small = between.size < 0.93 * (block.size if block.kind is Kind.TEXT else min(block.size, body_size))
    is_mid_sentence = block.kind is Kind.TEXT and block.lines[0].text[:1].islower()
    if between.kind is Kind.TEXT:
        return is_small or (is_mid_sentence and len(block.lines) > 1 and len(between.text) < 30)
    return is_mid_sentence and between.kind is Kind.TABLE


def _is_rest(block: Block, rest: Block) -> bool:
    if block.kind is not rest.kind or block.kind is Kind.MARKDOWN:
        return False
    above, line = block.lines[-1], rest.lines[0]
    is_elsewhere = rest.column.page != block.column.page or line.baseline < above.baseline
    if block.kind is Kind.TABLE:
        is_overleaf = rest.column.page == block.column.page + 1
        return is_overleaf and len(block.rows[0]) == len(rest.rows[0])
    if block.kind is Kind.CODE:
        return is_elsewhere and abs(above.size - line.size) < 0.3
    if not is_alike(above, line) or _starts_anew(block, line) or signs.CAPTION.match(line.text):
        return False
    is_long = above.width > _SHORTEST_WRAPPED * above.size
    if signs.runs_on(above.text, line.text):
        is_cut = is_elsewhere or rest.column != block.column or len(block.lines) > 1
        return is_long and is_cut and _room(block) < _first_word(line) + 0.25 * above.width
    if not (is_elsewhere and is_long and _room(block) < _first_word(line)) or above.is_bold:
        return False
    indent = line.left - rest.column.left
    is_in_line = abs(indent - above.left + block.column.left) < 0.7 * line.size
    if not signs.ends_sentence(above.text):
        return not signs.MARKER.match(line.text) and (is_in_line or len(block.lines) == 1)
    # A full line that ends a sentence is more often within a paragraph than at its end.
    return is_in_line and len(block.lines) > 1 and block.column.is_filled and len(rest.lines) > 1

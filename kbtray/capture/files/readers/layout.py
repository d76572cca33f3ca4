"""This module joins the lines on a page, from a PDF or from OCR, into paragraphs and headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kbtray.text.folding import UNSPACED, one_line
from kbtray.text.markdown import escape

_HEADING_SIZE = 1.25  # A heading's text is more than this many times as tall as the body's.
_LONGEST_HEADING = 120
_NO_SPACE = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_BULLET = re.compile("^[•●▪◦\uf0b7] ?")  # The last is Word's bullet, in the Symbol font.
_LIST_ITEM = re.compile(r"[•●▪◦\uf0b7]|[·*–-]\s|\(?\d{1,2}[.、)）](?!\d)")
# Fonts give ligatures, and radicals in place of the characters that look the same. Neither would be found.
_LOOKALIKES = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
} | str.maketrans(  # NFKC leaves these radicals as they are.
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
    "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
)


@dataclass(frozen=True)
class PageLine:
    """A PageLine is a line of text from a PDF or from OCR, with its place on the page."""

    text: str
    left: float
    right: float
    top: float  # grows down the page
    last_top: float  # This can differ, as PDFium makes one line of those that share a hyphenated word.
    height: float
    markdown: str = ""  # If this line stands for a table, this is that table.


def to_markdown(lines: Sequence[PageLine], *, with_headings: bool) -> str:
    """Join the lines into paragraphs. With `with_headings`, a short one in large type becomes a heading."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.height, 1)] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    blocks: list[list[PageLine]] = []
    for line in lines:
        if blocks and _continues(blocks[-1], line):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    paragraphs = []
    for block in blocks:
        text = joined(line.text for line in block)
        is_large = min(line.height for line in block) > _HEADING_SIZE * body_size
        is_heading = with_headings and is_large and len(text) < _LONGEST_HEADING
        text = _BULLET.sub("- ", escape(text))
        paragraphs.append(block[0].markdown or (f"## {text}" if is_heading else text))
    return "\n\n".join(paragraphs)


def _continues(block: Sequence[PageLine], line: PageLine) -> bool:
    above = block[-1]
    size = max(above.height, line.height)
    widest_step = above.top - block[-2].last_top + 0.3 * size if len(block) > 1 else 2 * size
    is_next_row = 0.5 * size < line.top - above.last_top < widest_step
    # A line that stops well short of its neighbours was ended on purpose.
    reaches_margin = above.right > max(block[0].right, line.right) - 4 * size
    was_wrapped = reaches_margin and above.right - above.left > 12 * size
    is_indented = line.left - above.left > 0.9 * size and not _LIST_ITEM.match(above.text)
    is_alike = abs(above.height - line.height) < 0.25 * size
    return is_next_row and was_wrapped and is_alike and not is_indented and not _LIST_ITEM.match(line.text)


def joined(wrapped: Iterable[str]) -> str:
    """Join wrapped lines, with a space between them unless the script is written without spaces."""
    pieces: list[str] = []
    for text in (one_line(line).translate(_LOOKALIKES) for line in wrapped):
        if pieces and not (_NO_SPACE.match(pieces[-1][-1:]) or _NO_SPACE.match(text)):
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)

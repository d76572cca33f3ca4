"""This module recognises the lines of a code listing, and gives them back their indentation."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from kbtray.capture.code_detection import code_language
from kbtray.capture.files.readers.layout import signs
from kbtray.capture.files.readers.layout.page import NO_SPACE, Block, Kind, Line, Page, Span, lines_of

_COMMENT = re.compile(r"#|//|/\*|--|%|;")
_LETTER = re.compile(r"[^\W\d_]")


def forget_typewriter(pages: Sequence[Page]) -> None:
    """If a whole document is typed in a fixed-width font, count that font as code only on pages that read as code."""
    spans = [span for page in pages for span in page.spans]
    if sum(len(span.text) for span in spans if span.font.is_fixed) < 0.9 * sum(
        len(span.text) for span in spans
    ):
        return
    for page in pages:
        lines = [line.text for line in lines_of(page.spans)]
        words = " ".join(lines).split()
        is_wordy = sum(word.strip(".,;:").isalnum() for word in words) > 0.8 * len(words)
        if is_wordy and code_language("\n".join(lines)) is None:
            for span in page.spans:
                span.font = span.font._replace(is_fixed=False)


def is_code(line: Line) -> bool:
    """Return whether a line is in a fixed-width font, apart from its number, its symbols and any Chinese."""
    if not any(span.font.is_fixed for span in line.spans) or line.text[0] in signs.BULLETS:
        return False
    first = line.spans[len(line.spans) > 1 and line.spans[0].text.isdigit()]
    if first.baseline - line.spans[0].baseline > 0.2 * first.size:
        return False  # It is a footnote that gives an address.
    others = "".join(span.text for span in line.spans if not span.font.is_fixed)
    if NO_SPACE.search(others) and not re.search(r"[#\"']|//", line.text):
        return False
    return first.font.is_fixed and len(_LETTER.findall(NO_SPACE.sub("", others))) < 2


def continues(lines: Sequence[Line], line: Line) -> bool:
    above = lines[-1]
    step = (line.baseline - above.baseline) / above.size
    if is_code(line):
        return step < 4.6 and abs(line.size - above.size) < 0.15 * above.size
    if line.text.isdigit():
        return step < 2 and above.spans[0].text.isdigit()  # An empty line has only its number.
    if step < 1.7 and line.text.endswith((";", "{", "}")) and line.length < 40:
        return True
    # Comments and placeholders are often in another font.
    fixed = "".join(span.text for span in line.spans if span.font.is_fixed)
    is_mostly_code = bool(_COMMENT.search(fixed)) or 2 * len(fixed) > line.length
    return step < 1.7 and line.spans[0].font.is_fixed and is_mostly_code


def with_plain_listings(blocks: Sequence[Block]) -> list[Block]:
    """Make a listing of each run of short lines that are in an ordinary font, but read as code and are indented."""

    def may_be_code(block: Block) -> bool:
        is_short = block.kind is Kind.TEXT and len(block.lines) < 4
        return is_short and not block.lines[-1].text.endswith((".", "。")) and len(block.text) < 160

    found: list[Block] = []
    for is_short, group in groupby(blocks, may_be_code):
        run = list(group)
        if is_short and len(run) > 2 and run[0].text.endswith(":") and not re.search(r"[(=]", run[0].text):
            found.append(run.pop(0))  # It introduces the listing.
        lines = [line for block in run for line in block.lines] if is_short else []
        is_indented = len(lines) > 2 and len({round(line.left / line.size) for line in lines}) > 1
        if is_indented and code_language("\n".join(line.text for line in lines)):
            run = [Block(Kind.CODE, lines, run[0].column)]
        found += run
    return found


def code_of(parts: Sequence[Block]) -> str:
    """Return the text of a listing, which may go on in several columns, without the numbers of its lines."""
    is_numbered = _is_numbered([line for part in parts for line in part.lines])
    rows = [
        [(line, line.spans[is_numbered and line.spans[0].text.isdigit() :]) for line in part.lines]
        for part in parts
    ]
    margins = [min((kept[0].left for _, kept in part if kept), default=0) for part in rows]
    width = _width_of_space([kept for _, kept in rows[0] if kept], margins[0])
    texts: list[str] = []
    for part, margin in zip(rows, margins, strict=True):
        # A part may start within an indented stretch. On another page, the first part's margin tells how far in.
        if 0 < margin - margins[0] < 24 * width and abs((margin - margins[0]) / width % 1 - 0.5) > 0.4:
            margin = margins[0]
        steps = [below.baseline - above.baseline for (above, _), (below, _) in pairwise(part)]
        usual = max(min([*steps, 1.9 * parts[0].size]), parts[0].size)
        for step, (_, kept) in zip([usual, *steps], part, strict=True):
            texts += [""] * (int(step / usual + 0.35) - 1)
            texts.append(_spaced(kept, margin, width))
    return "\n".join(texts)


def _width_of_space(lines: Sequence[Sequence[Span]], margin: float) -> float:
    size = max((line[0].size for line in lines), default=10)
    fixed = (span for line in lines for span in line if span.font.is_fixed and span.text.isascii())
    longest = sorted(fixed, key=lambda span: len(span.text), reverse=True)[:8]
    if widths := [(span.right - span.left) / len(span.text) for span in longest]:
        # Words that were spread out do not fill their columns, but their middles are a whole number apart.
        steps = [
            (after.middle - before.middle) / (len(before.text + after.text) / 2 + 1)
            for line in lines
            for before, after in pairwise(line)
        ]
        is_spread = len(steps) > 4 and min(widths) < 0.9 * max(widths)
        return max(median(steps) if is_spread else widths[0], 0.3 * size)
    # In any other font, the least indentation is taken for four spaces.
    return (
        min((line[0].left - margin for line in lines if line[0].left - margin > size / 2), default=2 * size)
        / 4
    )


def _is_numbered(lines: Sequence[Line]) -> bool:
    firsts = [
        line.spans[0] for line in lines if line.spans[0].text.isdecimal() and len(line.spans[0].text) < 6
    ]
    counts_up = all(int(below.text) == int(above.text) + 1 for above, below in pairwise(firsts))
    # Numbers in the code's own type may be data, such as the rows of a printed table.
    rest = "\n".join(" ".join(span.text for span in line.spans[1:]) for line in lines)
    if not counts_up or len(firsts) < max(2, 0.7 * len(lines)):
        return False
    main = max(lines, key=lambda line: line.length)
    return (firsts[0].font, firsts[0].size) != (main.font, main.size) or code_language(rest) is not None


def _spaced(spans: Sequence[Span], margin: float, width: float) -> str:
    text, end = "", margin
    for span in spans:
        # A word of narrow letters that was spread out is centred in its columns, and does not fill them.
        spare = (len(span.text) * width - span.right + span.left) / 2 if span.font.is_fixed else 0
        spare = min(max(spare, 0), 0.4 * width)
        count = int((span.left - spare - end) / width + 0.4)
        text += " " * min(max(count, span.follows_space and bool(text)), 200) + span.text
        end = span.right + spare
    return text

"""This package turns the text on pages, from a PDF or from OCR, into Markdown by where it stands and how it is set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kbtray.capture.files.readers.layout import listings, paragraphs, signs
from kbtray.capture.files.readers.layout.columns import in_reading_order
from kbtray.capture.files.readers.layout.headings import OutlineEntry, mark_headings, with_labels_joined
from kbtray.capture.files.readers.layout.margins import take_line_numbers, take_running_lines
from kbtray.capture.files.readers.layout.page import Block, Column, Font, Kind, Line, Page, lines_of, spans_of
from kbtray.capture.files.readers.layout.writing import Writer
from kbtray.capture.files.readers.reading import left_out
from kbtray.core.i18n import tr
from kbtray.text.escaping import escape_text

_MOST_LINES_MOVED = 150
_MOST_COMPARED = 200_000
_FOOT = 0.75  # Text that ends below this share of its page's height may go on overleaf.


def to_markdown(pages: Sequence[Page], outline: Sequence[OutlineEntry] = ()) -> str:
    listings.forget_typewriter(pages)
    body_size, body_font = _body_type(pages)
    running = take_running_lines(pages, body_size)
    for page in pages:
        take_line_numbers(page, body_size)
    columns = [list(in_reading_order(page.spans)) for page in pages]
    steps = paragraphs.usual_steps(lines for of_page in columns for lines in of_page)
    blocks: list[Block] = []
    for number, (page, of_page) in enumerate(zip(pages, columns, strict=True)):
        if of_page and number:
            of_page[0] = _with_table_from_above(of_page[0], blocks, pages[number - 1])
        found = [
            block
            for lines in of_page
            for block in paragraphs.blocks_of(lines, _column(number, page, lines), steps)
        ]
        blocks += _with_figures(found, page, number)
    blocks = paragraphs.join_across_columns(blocks, body_size)
    mark_headings(blocks, outline, body_size, body_font)
    blocks = with_labels_joined(blocks)
    markdown = Writer(blocks).markdown()
    return "\n\n".join(filter(None, [markdown, *_unsaid(running, blocks)]))


def _unsaid(running: Sequence[str], blocks: Sequence[Block]) -> list[str]:
    """Return what only the margins say, such as the name of a journal, and not the title of a chapter."""
    short = (block.text for block in blocks if block.level or len(block.lines) < 4)
    said = "|".join(map(signs.letters, short))[:_MOST_COMPARED] if running else ""
    unsaid = (text for text in running if signs.letters(text).removeprefix("chapter") not in said)
    return [escape_text(text, starts_line=True) for text in unsaid]


def _body_type(pages: Sequence[Page]) -> tuple[float, Font]:
    """Return the size and the font of most of the text, leaving code aside."""
    sizes: Counter[float] = Counter()
    fonts: Counter[Font] = Counter()
    for page in pages:
        for span in page.spans:
            weight = len(span.text) * (1 if span.font.is_fixed else 20)
            sizes[span.size] += weight
            fonts[span.font] += weight
    return max(sizes, key=sizes.__getitem__, default=0), max(fonts, key=fonts.__getitem__, default=Font())


def _with_table_from_above(lines: list[Line], blocks: list[Block], page_before: Page) -> list[Line]:
    """Move a table without rules from the foot of the page before to above these lines, which may be more of it.

    A few rows by themselves would not show where its columns are.
    """
    table = next((block for block in reversed(blocks[-4:]) if block.lines), None)
    if (
        not table
        or table.kind is not Kind.TABLE
        or table.lines[0].table
        or len(table.lines) > _MOST_LINES_MOVED
    ):
        return lines
    last = table.lines[-1]
    if last.spans[0] not in page_before.spans or last.baseline < _FOOT * page_before.height:
        return lines
    blocks.remove(table)
    steps = [below.baseline - above.baseline for above, below in pairwise(table.lines)]
    is_rest_of_cell = len(lines[0].spans) == 1 and lines[0].left > table.lines[0].spans[0].right
    step = min(steps[-1], 1.5 * last.size) if is_rest_of_cell else max(steps)
    spans = spans_of(table.lines)
    rise, earlier = last.baseline + step - lines[0].baseline, max(span.order for span in spans) + 1
    moved = [replace(span, baseline=span.baseline - rise, order=span.order - earlier) for span in spans]
    return [*lines_of(moved), *lines]


def _column(number: int, page: Page, lines: Sequence[Line]) -> Column:
    """Return the edges of a column, ignoring the odd line that sticks out of a straight margin."""
    rights = Counter(round(line.right) for line in lines)
    right, count = rights.most_common(1)[0]
    is_justified = count > 3 and sum(n for each, n in rights.items() if each > right + 1) < count / 4
    return Column(
        number,
        min(line.left for line in lines),
        right if is_justified else max(rights),
        lines[-1].baseline > _FOOT * page.height,
    )


def _with_figures(blocks: list[Block], page: Page, number: int) -> list[Block]:
    """Put each figure before the first block that is below it, and the page's remarks at the end."""

    def ready(markdown: str) -> Block:
        return Block(Kind.MARKDOWN, [], Column(number, 0, 0), markdown=markdown)

    before: dict[Block | None, list[Block]] = {}
    for box, markdown in page.figures:
        below = (
            block
            for block in blocks
            if block.lines[0].baseline > box.top
            and block.column.left < box.right
            and box.left < block.column.right
        )
        before.setdefault(next(below, None), []).append(ready(markdown))
    placed = [each for block in blocks for each in (*before.get(block, []), block)]
    remarks = list(page.remarks)
    if any(line.is_formula for block in blocks for line in block.lines):
        remarks.append(left_out(tr("the layout of the formulas on page {number}", number=number + 1)))
    return [*placed, *before.get(None, []), *map(ready, remarks)]

"""This module takes the running headers, footers and page numbers off the pages, so that they break no text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbtray.capture.files.readers.layout.page import SMALLER, Line, Page, lines_of, spans_of

_MARGIN = 0.19  # of the page's height
_PAGE_NUMBER = re.compile(
    r"(?i)[-–—·\[ ]*(?:page |p\. ?|seite |第 ?)?(?P<number>\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?: ?页)?"
    r"(?: ?(?:/|of|von|[,，/]? ?共) ?\d{1,4}(?: ?页)?)?[-–—·\] ]*"
)
_NUMBERS = re.compile(r"\d{1,5}")
_MOST_FRONT_PAGES = 40  # A page's printed number is this near to its place in the file.


def take_running_lines(pages: Sequence[Page], body_size: float) -> list[str]:
    """Remove the running lines from the pages, and return each of their texts once, without the page numbers."""
    at_height: defaultdict[int, list[tuple[int, Line]]] = defaultdict(list)
    for number, page in enumerate(pages):
        for line in _outer_lines(page, number, body_size):
            at_height[round(line.baseline / 4)].append((number, line))
    running = []
    for found in at_height.values():
        shapes = [_shapes(line, number) for number, line in found]
        counts = Counter(shape for of_line in shapes for shape in of_line)
        repeated = sum(any(counts[shape] > 1 for shape in of_line) for of_line in shapes)
        # A header that names its chapter may appear only once, but it stands where the others do.
        is_margin = repeated >= len(found) / 2 and repeated >= len(pages) / 4
        running += [
            (number, line) for number, line in found if is_margin or _is_page_number(line, number, pages)
        ]
    texts = []
    for number, line in sorted(running, key=lambda each: each[0]):
        pages[number].spans = [span for span in pages[number].spans if span not in line.spans]
        texts += [_without_number(cell.text, number) for cell in line.cells]
    return list(dict.fromkeys(filter(None, texts)))


def take_line_numbers(page: Page, body_size: float) -> None:
    """Remove the small numbers that count the lines of a manuscript or a statute in its left margin."""
    numbers = {
        span for span in page.spans if span.size < SMALLER * body_size and _NUMBERS.fullmatch(span.text)
    }
    if len(numbers) < 5 or not (text := [span for span in page.spans if span not in numbers]):
        return
    margin = min(span.left for span in text)
    outside = sorted((span for span in numbers if span.right < margin), key=lambda span: span.baseline)
    steps = {int(below.text) - int(above.text) for above, below in pairwise(outside)}
    if len(outside) >= 5 and steps in ({1}, {5}):
        page.spans = [span for span in page.spans if span not in numbers or span.right >= margin]


def _outer_lines(page: Page, place: int, body_size: float) -> Iterator[Line]:
    """Yield the lines at the top and the bottom that a space sets off from the rest."""
    lines = lines_of(page.spans)
    for inwards in (lines[:4], lines[:-5:-1]):
        outer: list[Line] = []
        for line, inner in zip(inwards[:3], [*inwards[1:], None], strict=False):
            is_in_margin = not _MARGIN < line.baseline / page.height < 1 - _MARGIN
            if line.table or line.size > 1.25 * body_size or not is_in_margin:
                break
            outer.append(line)
            is_its_number = line.text == str(place + 1)
            if inner is None or is_its_number or abs(inner.baseline - line.baseline) > 1.7 * line.size:
                if len(lines) > len(outer) or _PAGE_NUMBER.fullmatch(line.text):
                    yield from outer
                if not all(_PAGE_NUMBER.fullmatch(span.text) for span in spans_of(outer)):
                    break
                outer = []


def _shapes(line: Line, place: int) -> set[tuple[str, int, str]]:
    """Return the forms in which a line may come again: as it is, or with one number that counts the pages."""
    text = line.text
    counted = ((text[: n.start()], int(n[0]) - place, text[n.end() :]) for n in _NUMBERS.finditer(text))
    return {(text, 0, ""), *counted}


def _is_page_number(line: Line, place: int, pages: Sequence[Page]) -> bool:
    match = _PAGE_NUMBER.fullmatch(line.text)
    return bool(match and (match["number"] == str(place + 1) or (len(pages) > 1 and line.text[0] == "-")))


def _without_number(text: str, place: int) -> str:
    def kept(match: re.Match[str]) -> str:
        return "" if abs(int(match["number"]) - place) <= _MOST_FRONT_PAGES else match[0]

    if _PAGE_NUMBER.fullmatch(text):
        return ""
    return re.sub(
        r"(?i)(?:^|[ |·–—-]+(?:page )?(?=\d+(?: of \d+)?$))(?P<number>\d{1,4})(?: of \d+)?(?:$|[ |·–—-]+)",
        kept,
        text,
    )

"""This module recognises the line numbers that are shown beside code."""

import re
from itertools import islice

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.texts import has_more_children
from kbtray.capture.extraction.dom import Element

_GUTTER = re.compile(
    r"(?:^|[\s_-])(?:gutters?|linenos?|linenodiv|lnt?|line[-_]?(?:num(?:ber)?s?|no|nr)(?:-rows|-wrapper)?|ln-numbers"
    r"|pre-numbering|line-index|blob-num|nums|rouge-gl|select-none|unselectable)(?:$|[\s_])",
    re.IGNORECASE,
)
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none")
_ONLY_NUMBERS = re.compile(r"[\d\s.:|]*")
_NUMBER_TOKEN = re.compile(r"(?:^|[\s-])(?:m[ifo]?|il|dv|fl|c1|lit|number|numeric|constant)(?!\S)")
_CODE_CELL = re.compile(r"code|line|source|blob", re.IGNORECASE)


def is_gutter(element: Element) -> bool:
    """Tell whether an element says that it holds line numbers, and holds nothing else."""
    is_named = (
        _GUTTER.search(element.get("class", ""))
        or _UNSELECTABLE.search(element.get("style", ""))
        or element.get("data-ds--line-number")
        or (element.get("data-line-number") and element.tag == "td")
    )
    return bool(is_named and _ONLY_NUMBERS.fullmatch(dom.raw_text(element)))


def counted_lines(*elements: Element) -> range:
    """Return the numbers in some elements, if they hold nothing but numbers that count up by one."""
    words = [word.rstrip(".:|") for each in elements for text in each.itertext() for word in text.split()]
    if not words or not re.fullmatch(r"[0-9]{1,6}", words[0]):
        return range(0)
    numbers = range(int(words[0]), int(words[0]) + len(words))
    is_counting = all(
        word.lstrip("0") == str(number).lstrip("0") for word, number in zip(words, numbers, strict=True)
    )
    return numbers if is_counting else range(0)


def numbers_among(openers: list[Element], line_count: int) -> list[Element]:
    """Return the unnamed line numbers among the elements that open the lines of a block."""
    numbers = [
        each
        for each in openers
        if each.text.strip()[:1].isdigit() and not _NUMBER_TOKEN.search(each.get("class", ""))
    ]
    numbers = list(filter(counted_lines, numbers))
    counted = counted_lines(*numbers)
    # A number may have a line to itself, but a block of nothing but numbers is someone's output.
    return numbers if len(counted) > 1 and counted[0] == 1 and 2 * len(counted) >= line_count else []


def drop_number_columns(table: Element) -> bool:
    """Undo a table in which a highlighter has laid out code beside its line numbers. Return False for any other."""
    first = next(table.iter("tr"), None)
    if first is None or len(first) not in (2, 3) or (first[0].tag != "td" and not is_gutter(first[0])):
        return False
    rows = table.xpath("tr|tbody/tr")
    if not rows or any(len(row) != len(first) for row in rows):
        return False
    is_code = (
        dom.has_descendant(first[-1], "pre")
        or _CODE_CELL.search(first[-1].get("class", ""))
        or (len(rows) == 1 and dom.has_descendant(first[-1], "code"))
        or dom.has_ancestor(table, "pre")
    )
    margins = [cell for row in rows for cell in row[:-1]]
    if not is_code or not (all(map(is_gutter, margins)) or counted_lines(*margins)):
        return False
    for row in rows:
        row[:] = row[-1:]
        row.text = row[0].tail = None
        row.set("class", "line" if len(rows) > 1 else "")
    for part in table.iter("table", "tbody", "tr", "td"):
        part.tag = "div"
    if len(rows) > 1:  # Each line may be a <pre> of its own.
        for line in table.iter("pre"):
            line.tag = "span"
    return True


def drop_gutter_beside(pre: Element) -> None:
    """Remove the column of numbers next to a finished block, or next to what wraps it."""
    lines = pre.text.count("\n") + 1
    for holder in islice((pre, *pre.iterancestors()), 3):
        for neighbour in (holder.getprevious(), holder.getnext()):
            if (
                neighbour is None
                or neighbour.tag in ("p", "td", "th", "li")
                or has_more_children(neighbour, 3 * lines + 3)
            ):
                continue
            is_before = neighbour is holder.getprevious() and not has_more_children(holder.getparent(), 3)
            if is_gutter(neighbour) or (
                is_before and lines > 1 and counted_lines(neighbour) == range(1, lines + 1)
            ):
                dom.remove(neighbour)

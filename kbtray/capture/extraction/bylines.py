"""This module finds the author and the date that a page shows to its readers."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.inventory import Inventory, with_attribute
from kbtray.capture.extraction.dates import find_dates, iso_date
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.names import claimed_name, credited_name, shown_name
from kbtray.capture.extraction.surroundings import (
    Line,
    is_about_another_page,
    lines_after,
    lines_before,
    lines_in,
)

_AUTHOR_CLASS = re.compile(r"author(?!i[sz]|it)|byline|contributor", re.IGNORECASE)
_NOT_THE_NAME = re.compile(
    r"avatar|image|location|regist|posts|photo|desc|role|job|social|subscribe|\bad-|quote|review",
    re.IGNORECASE,
)
_DATE_CLASSES = (
    *(
        "publish",
        "pubdate",
        "pub-date",
        "pubtime",
        "post-date",
        "post_date",
        "postdate",
        "entry-date",
        "posted",
    ),
    *("article-date", "article__date", "blog-date", "dateline", "date-header", "post-meta", "entry-meta"),
)
_REVISED = re.compile(r"updated?|modified|edited|revised|reviewed|更新|修改", re.IGNORECASE)
_PUBLISHED = re.compile(r"publish|posted|written|created|\bby\b|发布|发表|时间|日期|来源", re.IGNORECASE)
_MOST_CANDIDATES = 12
_MOST_BESIDE_DATE = 30  # characters in a line that has no word such as "published"


class Byline:
    """A Byline reads the lines around the headline, and the elements that are named for an author or a date."""

    def __init__(self, inventory: Inventory, heading: Element | None) -> None:
        self._inventory = inventory
        self._heading = heading

    def author(self) -> str:
        for lines in (self._lines_below, self._lines_above):
            if name := credited_name([piece for line in lines for piece in line.pieces]):
                return name
        names = (_names_from(element) for group in self._author_elements() for element in self._own(group))
        return next(filter(None, names), "")

    def dates(self) -> Iterator[str]:
        """Yield the dates on which the page may have been published, the likeliest first. Some are ""."""
        for element in self._own(self._with_property("datePublished", "dateCreated")):
            yield iso_date(element.get("datetime") or element.get("content") or dom.text_of(element)[:100])
        yield from (date_in(line) for line in self._lines_below if not line.follows_prose)
        yield from (date_in(line, is_strict=True) for line in self._lines_below + self._lines_above)
        times = [time for time in islice(self._inventory.root.iter("time"), 50) if _is_in_story(time)]
        for element in self._own(self._inventory.named(*_DATE_CLASSES) + times):
            if len(lines := lines_in(element)) <= 6 and not dom.has_ancestor(element, "aside"):
                yield from map(date_in, lines)
                yield iso_date(element.get("datetime", ""))

    def revised(self) -> str:
        """Return the date of the last revision, which is all that some pages give."""
        lines = (line for line in self._lines_below + self._lines_above if _REVISED.search(line.text))
        return next(filter(None, (iso_date(line.stamp) or iso_date(line.text) for line in lines)), "")

    def _author_elements(self) -> Iterator[list[Element]]:
        """Yield groups of elements that may hold the author's name, the most trusted first."""
        links = [link for link in self._inventory.root.iter("a") if "author" in link.get("rel", "")]
        yield self._with_property("author") + links
        for words in (("author", "byline"), ("contributor",)):
            yield list(filter(_names_author, self._inventory.named(*words)))

    @cached_property
    def _lines_below(self) -> list[Line]:
        return [] if self._heading is None else _with_labels(lines_after(self._heading))

    @cached_property
    def _lines_above(self) -> list[Line]:
        return [] if self._heading is None else lines_before(self._heading)

    @cached_property
    def _properties(self) -> list[Element]:
        return with_attribute(self._inventory.root, "itemprop")

    def _with_property(self, *names: str) -> list[Element]:
        return [each for each in self._properties if not set(names).isdisjoint(each.get("itemprop").split())]

    def _own(self, elements: list[Element]) -> Iterator[Element]:
        return (
            each for each in elements[:_MOST_CANDIDATES] if not is_about_another_page(each, self._heading)
        )


def date_in(line: Line, *, is_strict: bool = False) -> str:
    """Return the date of publication in a line, or "". If `is_strict`, the line must be there to give that date."""
    text, label_start = line.text, 0
    found = find_dates(text)
    for start, end, day in found:
        if is_strict and len(text) - (end - start) > _MOST_BESIDE_DATE and not _PUBLISHED.search(text):
            break
        if not _REVISED.search(text[label_start:start][-25:]):
            return iso_date(line.stamp if line.stamp.startswith(day) else day)
        label_start = end
    return "" if found or _REVISED.search(re.split(r"\d", text)[0]) else iso_date(line.stamp)


def _with_labels(lines: list[Line]) -> list[Line]:
    """Join a label such as "Updated on" to the date in the line below it."""
    for label, line in pairwise(lines):
        if len(label.text) < 20 and _REVISED.search(label.text) and not re.search(r"\d", label.text):
            line.pieces.insert(0, label.text)
    return lines


def _is_in_story(time: Element) -> bool:
    return dom.has_ancestor(time, "article", "main") and not dom.has_ancestor(time, "table", "pre")


def _names_author(element: Element) -> bool:
    names = [name for name in element.get("class").split() if _AUTHOR_CLASS.search(name)]
    is_wrapper = element.tag in ("body", "main", "article") or dom.has_descendant(element, "h1", "article")
    return not is_wrapper and not all(map(_NOT_THE_NAME.search, names))


def _names_from(element: Element) -> str:
    """Return the name in an author's element, and those in the elements of the same kind beside it."""
    kind = (element.tag, element.get("class"), element.get("rel"), element.get("itemprop"))
    beside = islice(element.itersiblings(element.tag), _MOST_CANDIDATES)
    fellows = [each for each in beside if (each.tag, *map(each.get, ("class", "rel", "itemprop"))) == kind]
    return ", ".join(dict.fromkeys(filter(None, map(_name_in, [element, *fellows]))))


def _name_in(element: Element) -> str:
    for part in islice(element.iter(), 30):
        if part.get("itemprop") == "name":
            return claimed_name(part.get("content") or dom.text_of(part))
    pieces = [piece for line in lines_in(element) for piece in line.pieces][:20]
    return credited_name(pieces) or shown_name([piece.removeprefix("About ") for piece in pieces], True)

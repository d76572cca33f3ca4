"""This module reads the short lines around a headline, and tells a page's own parts from those about other pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

_FOREIGN = re.compile(
    r"(?<!has-)(?<!no-)comments?(?![a-z]|-(?:open|closed|enabled))|commentlist|(?<!--)related|recommend|popular|trending"
    r"|(?:recent|latest|more|next|prev|previous)[-_]?(?:post|stor|article|news)|teaser|testimonial|reviews|cookie"
)
_NOT_READ = frozenset(
    [
        "script",
        "style",
        "svg",
        "nav",
        "figcaption",
        "button",
        "select",
        "noscript",
        "template",
        "pre",
        "blockquote",
    ]
)
_MOST_STEPS = 300
_MOST_LINES = 25
_LONGEST_LINE = 200
_LONGEST_PHRASE = 60
_SHORTEST_HEADLINE = 25  # bytes
_SENTENCE_END = re.compile(r"(?<![ap]\.m)[.!?:。！？…][\"'”’)]?$")


@dataclass
class Line:
    """A Line is the text of one block, in the pieces that its inline elements cut it into."""

    pieces: list[str] = field(default_factory=list)
    stamp: str = ""  # the `datetime` of a <time> in it
    follows_prose: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.pieces)

    @property
    def is_prose(self) -> bool:
        text = self.text
        is_sentence = len(text.encode()) > _LONGEST_PHRASE and _SENTENCE_END.search(text)
        return len(text) > _LONGEST_LINE or bool(is_sentence)


def lines_after(heading: Element, most: int = _MOST_LINES) -> list[Line]:
    """Return the short lines under a headline. A summary or an author's profile may stand among them."""
    lines, paragraphs = [], 0
    for line in islice(_lines(_steps_after(heading)), most):
        if line.is_prose:
            if (paragraphs := paragraphs + 1) > 2:
                break
        else:
            line.follows_prose = paragraphs > 0
            lines.append(line)
    return lines


def leads_into_prose(heading: Element) -> bool:
    return any(line.is_prose for line in islice(_lines(_steps_after(heading)), 3))


def lines_before(heading: Element) -> list[Line]:
    """Return the short lines just above a headline, the nearest first."""
    holders = [heading, *islice(heading.iterancestors(), 2)]
    above = [each for holder in holders for each in islice(holder.itersiblings(preceding=True), 2)]
    own = [each for each in above if each.tag != "header" and len(each) < 8 and not _is_named_foreign(each)]
    return [line for each in own[:2] if len(lines := lines_in(each)) <= 4 for line in lines]


def lines_in(element: Element) -> list[Line]:
    return [line for line in _lines(_steps_in(element)) if not line.is_prose]


def is_about_another_page(element: Element, heading: Element | None) -> bool:
    """Tell whether an element lies in a comment, a quotation or the teaser of another story."""
    shared = set() if heading is None else set(heading.iterancestors())
    for height, holder in enumerate((element, *element.iterancestors())):
        if holder in shared or holder.tag in ("body", "main"):
            break
        is_site_footer = holder.tag == "footer" and not dom.has_ancestor(holder, "article", "main")
        if is_site_footer or holder.tag in ("nav", "blockquote") or _is_named_foreign(holder):
            return True
        if height <= 5 and _is_teaser(holder):
            return True
    return False


def _is_named_foreign(element: Element) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    # The element around a whole post carries many classes, such as one for each of its tags.
    return 1 < len(names) < 100 and bool(_FOREIGN.search(names.lower()))


def _is_teaser(element: Element) -> bool:
    """Tell whether an element is a small card whose headline is a link."""
    if next(islice(element.iter(), 60, None), None) is not None:
        return False
    linked = [element] if element.tag == "a" and len(element) else []
    for heading in element.iter(*dom.HEADINGS):
        linked += [heading] if dom.has_ancestor(heading, "a") else heading.iter("a")
    own_words = (dom.text_of(each) for each in linked if each.tag != "a" or each.get("rel") != "author")
    times = sum(len(dom.text_of(time).encode()) for time in element.iter("time")) if element.tag == "a" else 0
    return any(len(words.encode()) - times >= _SHORTEST_HEADLINE for words in own_words)


def _steps_after(element: Element) -> Iterator[tuple[Element, str | None]]:
    """Yield each element that starts or ends after this one, with the text that comes next."""
    for holder in (element, *element.iterancestors()):
        yield holder, holder.tail
        for sibling in holder.itersiblings():
            yield from _steps_in(sibling, skips_foreign=True)
            yield sibling, sibling.tail


def _steps_in(top: Element, *, skips_foreign: bool = False) -> Iterator[tuple[Element, str | None]]:
    walk = etree.iterwalk(top, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            yield element, None if element is top else element.tail
        elif element.tag in _NOT_READ or (skips_foreign and _leads_elsewhere(element)):
            walk.skip_subtree()
        else:
            yield element, element.text


def _leads_elsewhere(element: Element) -> bool:
    return len(element) > 0 and (
        _is_named_foreign(element) or (element.tag in ("a", "li", "article", "aside") and _is_teaser(element))
    )


def _lines(steps: Iterator[tuple[Element, str | None]]) -> Iterator[Line]:
    line = Line()
    for element, text in islice(steps, _MOST_STEPS):
        if line.pieces and (element.tag in dom.BLOCK_TAGS or element.tag == "br"):
            yield line
            line = Line()
        if element.tag == "time" and not line.stamp:
            line.stamp = element.get("datetime", "")
        if text and not text.isspace():
            line.pieces.append(" ".join(text.split()))
    if line.pieces:
        yield line

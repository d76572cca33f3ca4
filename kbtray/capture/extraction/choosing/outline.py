"""This module cuts a cleaned page into blocks, such as paragraphs, items and tables, and finds what holds them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.tables import holds_data
from kbtray.capture.extraction.dom import BLOCK_TAGS, Element


@dataclass
class Outline:
    """An Outline lists a page's blocks, and every element that is or holds one, in reading order.

    Element 0 is the body. Element i lies in element `parents[i]`, and holds `blocks[starts[i]:ends[i]]`.
    """

    blocks: list[Element] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)


def outline_of(body: Element) -> Outline:
    """Return a body's outline. Text that lies loose between blocks is wrapped in <run>, which Markdown ignores."""
    holders = _holders_of_blocks(body)
    illustrated = _with_ancestors(body.iter("img", "player", "hr"))
    outline = Outline()
    pending: list[tuple[Element | None, int]] = [(body, 0)]
    while pending:
        element, parent = pending.pop()
        if element is None:  # This marks the end of the element numbered `parent`.
            outline.ends[parent] = len(outline.blocks)
            continue
        number, start = len(outline.elements), len(outline.blocks)
        if element in holders:
            pending.append((None, number))
            pending += [(child, number) for child in reversed(_children_as_blocks(element, holders))]
        elif (text := dom.text_of(element)) or element in illustrated or not illustrated.isdisjoint(element):
            outline.blocks.append(element)
            outline.texts.append(text)
        else:
            continue
        outline.elements.append(element)
        outline.parents.append(parent)
        outline.starts.append(start)
        outline.ends.append(start + 1)
    return outline


def _with_ancestors(elements: Iterable[Element]) -> set[Element]:
    found: set[Element] = set()
    for element in elements:
        while element is not None and element not in found:
            found.add(element)
            element = element.getparent()
    return found


def _ends_paragraph(line_break: Element) -> bool:
    """Tell whether a <br> is the second of two in a row."""
    previous = line_break.getprevious()
    return previous is not None and previous.tag == "br" and not (previous.tail or "").strip()


def _holders_of_blocks(body: Element) -> set[Element]:
    """Return the elements that hold blocks. A table of data is one block, whatever its cells hold."""
    dividers = [*body.iterdescendants(*BLOCK_TAGS), *filter(_ends_paragraph, body.iter("br"))]
    holders = _with_ancestors([body, *(divider.getparent() for divider in dividers)])
    return holders.difference(filter(holds_data, body.iter("table")))


def _children_as_blocks(holder: Element, holders: set[Element]) -> list[Element]:
    """Return a holder's children, after wrapping each stretch of text and inline elements in a <run>."""
    children: list[Element] = []
    stretch: list[Element] = []
    previous = None
    for child in [*holder, None]:
        tag = None if child is None else child.tag
        if not (
            tag is None or tag in BLOCK_TAGS or child in holders or (tag == "br" and _ends_paragraph(child))
        ):
            stretch.append(child)
            continue
        loose = holder.text if previous is None else previous.tail
        if (
            (loose and not loose.isspace())
            or len(stretch) > 1
            or (stretch and (stretch[0].tail or "").strip())
        ):
            children.append(_wrap(holder, previous, stretch))
        else:
            children += stretch
        if child is not None:
            children.append(child)
        previous, stretch = child, []
    return children


def _wrap(holder: Element, previous: Element | None, stretch: list[Element]) -> Element:
    run = holder.makeelement("run")
    if previous is None:
        run.text, holder.text = holder.text, None
        holder.insert(0, run)
    else:
        run.text, previous.tail = previous.tail, None
        previous.addnext(run)
    run.extend(stretch)
    return run

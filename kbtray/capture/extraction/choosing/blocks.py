"""This module cuts a cleaned page into blocks: the paragraphs, items and tables that are kept or dropped whole."""

from dataclasses import dataclass

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.tables import holds_data
from kbtray.capture.extraction.dom import Element


@dataclass(frozen=True)
class Outline:
    """An Outline lists a page's blocks of text in reading order, and the elements that contain them.

    A container is known by its position in `containers`, and container 0 is the body.
    """

    blocks: list[Element]
    block_parents: list[int]
    containers: list[Element]
    container_parents: list[int]
    # Container i holds blocks[starts[i]:ends[i]].
    starts: list[int]
    ends: list[int]


def outline_of(body: Element) -> Outline:
    """Return a body's outline. Text that lies loose between blocks is wrapped in <run>, which Markdown ignores."""
    holders = _holders_of_blocks(body)
    outline = Outline([], [], [], [], [], [])
    pending: list[tuple[Element | None, int]] = [(body, 0)]
    while pending:
        element, parent = pending.pop()
        if element is None:  # This marks the end of a container.
            outline.ends[parent] = len(outline.blocks)
        elif element is body or (element in holders and not (element.tag == "table" and holds_data(element))):
            number = len(outline.containers)
            outline.containers.append(element)
            outline.container_parents.append(parent)
            outline.starts.append(len(outline.blocks))
            outline.ends.append(0)
            _wrap_runs(element, holders)
            pending += [(None, number), *((child, number) for child in reversed(element))]
        elif dom.length_of(element) or next(element.iter("img", "player", "hr"), None) is not None:
            outline.blocks.append(element)
            outline.block_parents.append(parent)
    return outline


def _ends_paragraph(element: Element) -> bool:
    """Tell whether an element is the second of two <br>s in a row."""
    previous = element.getprevious() if element.tag == "br" else None
    return previous is not None and previous.tag == "br" and not (previous.tail or "").strip()


def _holders_of_blocks(body: Element) -> set[Element]:
    holders: set[Element] = set()
    for element in body.iterdescendants("br", *dom.BLOCK_TAGS):
        if element.tag != "br" or _ends_paragraph(element):
            for ancestor in element.iterancestors():
                if ancestor in holders:
                    break
                holders.add(ancestor)
    return holders


def _wrap_runs(container: Element, holders: set[Element]) -> None:
    """Wrap each stretch of text and inline elements between a container's blocks in a <run>."""
    children = [(child, _ends_paragraph(child)) for child in container]
    run = None
    if (container.text or "").strip():
        run = dom.make("run", container.text)
        container.text = None
        container.insert(0, run)
    for child, ends_paragraph in children:
        stands_alone = child.tag in dom.BLOCK_TAGS or child in holders
        if stands_alone or ends_paragraph:
            tail, child.tail = child.tail or "", None
            run = dom.make("run", tail) if tail.strip() else None
            if run is not None:
                child.addnext(run)
            continue
        if run is None:
            run = dom.make("run")
            child.addprevious(run)
        run.append(child)

"""This module reads and edits the text between elements, and moves elements with their text.

lxml keeps a text either as an element's `text` or as the `tail` after it. Here `owner` is that element, and `side`
is the name of the attribute.
"""

from collections.abc import Iterator
from itertools import islice

from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

_MOST_EMPTY_SIBLINGS = 50


def text_before(element: Element) -> tuple[Element, str]:
    """Return the owner and side of the text that ends where an element starts."""
    previous = element.getprevious()
    return (element.getparent(), "text") if previous is None else (previous, "tail")


def words_before(element: Element) -> str:
    """Return the nearest text before an element on the same line, or "" if the element opens its line."""
    for holder in (element, *element.iterancestors()):
        if holder.tag in dom.BLOCK_TAGS or holder.getparent() is None:
            break
        for sibling in islice(holder.itersiblings(preceding=True), _MOST_EMPTY_SIBLINGS):
            if (sibling.tail or "").strip():
                return str(sibling.tail)
            if sibling.tag == "br" or sibling.tag in dom.BLOCK_TAGS:
                return ""
            if (text := dom.raw_text(sibling)).strip():
                return text
        if (holder.getparent().text or "").strip():
            return str(holder.getparent().text)
    return ""


def texts_in(top: Element) -> Iterator[tuple[Element, str]]:
    """Yield the owner and side of each text inside an element, in order."""
    for event, element in etree.iterwalk(top, events=("start", "end")):
        if event == "start" or element is not top:
            yield element, "text" if event == "start" else "tail"


def drop_opening(element: Element, length: int) -> None:
    """Remove the first characters of an element's text, whichever of its parts hold them."""
    for owner, side in texts_in(element):
        if length <= 0:
            break
        text = getattr(owner, side) or ""
        setattr(owner, side, text[length:])
        length -= len(text)


def wrap(element: Element, tag: str) -> Element:
    """Put a new element around one, and return it."""
    wrapper = dom.make(tag)
    wrapper.tail, element.tail = element.tail, None
    element.addprevious(wrapper)
    wrapper.append(element)
    return wrapper


def take_contents(element: Element, tag: str) -> Element:
    """Move everything inside an element into a new one, and return that."""
    holder = dom.make(tag, element.text or "")
    holder.extend(list(element))
    element.text = None
    return holder


def has_more_children(element: Element, most: int) -> bool:
    """Tell whether an element has more children than this. lxml's `len` would count them all, however many."""
    return next(islice(element, most, None), None) is not None

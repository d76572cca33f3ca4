"""This module parses HTML, and holds the few tree operations that every step of extraction shares."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Any, TypeAlias
from urllib.parse import urljoin, urlsplit

from lxml import etree
from lxml.cssselect import CSSSelector

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

# lxml's stubs type every XPath result and attribute as a wide union, which would hide the logic in casts.
Element: TypeAlias = Any

MAX_DEPTH = 1000
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    HEADINGS
    + tuple(
        """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
        figcaption figure footer form header hgroup hr html legend li main menu nav ol p pre section summary
        table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
    )
)
# Extraction makes these elements for its own use, so a page's elements of the same names become <span>.
_OWN_TAGS = ("note", "noteref", "player", "removed", "run", "task", "tex")
# WORKAROUND: libxml2 stops at these end tags, whereas browsers read on. So they are removed first.
_DOCUMENT_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
_CONTROL_BYTES = bytes(range(32)).translate(None, b"\t\n\r")
_CONTROLS = re.compile(f"[{_CONTROL_BYTES.decode()}\ufffe\uffff\ud800-\udfff]")
_CONTROL_REFERENCES = re.compile(
    rb"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|[xX]0*(?i:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-fA-F]));?"
)
_SITE = re.compile(r"https?://[^/?#]+")
_PLAIN_ADDRESS = re.compile(r"https?://[a-z0-9.-]+/[!-~]*")


def without_controls(text: str) -> str:
    """Remove control characters from a text.

    WORKAROUND: lxml reads them, but refuses to store them again.
    """
    return _CONTROLS.sub("", text)


def parse(html: str) -> Element:
    """Return the page's `html` element, which always has a `body`."""
    # This does what `without_controls` does, several times as fast on a whole page.
    data = (
        html.replace("\ufffe", "")
        .replace("\uffff", "")
        .encode(errors="ignore")
        .translate(None, _CONTROL_BYTES)
    )
    data = _DOCUMENT_END.sub(b"", _CONTROL_REFERENCES.sub(b"", data))
    # A parser serves one thread at a time, so each call has its own.
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    root: Element = etree.fromstring(data, parser)
    if root is None:
        root = etree.Element("html")
    if nests_deeper_than(root, MAX_DEPTH):
        raise KbtrayError(
            tr(
                "This page nests its elements more than {limit} deep. Open it, select the text and copy that.",
                limit=MAX_DEPTH,
            )
        )
    for namesake in list(root.iter(*_OWN_TAGS)):
        namesake.tag = "span"
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    # WORKAROUND: If <body> is implied, libxml2 leaves elements that it does not know, like <article>, in the head.
    strays = root.xpath("head/*[not(self::title|self::meta|self::link|self::base|self::script|self::style)]")
    body[:0] = strays
    return root


def nests_deeper_than(root: Element, limit: int) -> bool:
    # A path's cost grows with its steps, so the tree is descended 30 levels at a time. One step is nearly always all.
    level = [root]
    for steps in [*[30] * (limit // 30), limit % 30]:
        path = _path_down(steps)
        level = [deeper for element in level for deeper in path(element)]
    return bool(level)


@cache
def _path_down(steps: int) -> Any:
    return etree.XPath("." + "/*" * steps)


def with_depths(root: Element) -> Iterator[tuple[Element, int]]:
    depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            depth += 1
            yield element, depth
        else:
            depth -= 1


@cache
def _selector(css: str) -> CSSSelector:
    return CSSSelector(css, translator="html")


def select(root: Element, css: str) -> list[Element]:
    """Return the elements that match a CSS selector. An empty selector matches nothing."""
    found: Element = _selector(css)(root) if css else ()
    return list(found)


def first(root: Element, *choices: str) -> Element | None:
    """Return the first match of the first selector that has one."""
    return next((element for css in choices for element in select(root, css)), None)


def first_text(root: Element, *choices: str) -> str:
    """Return the text of the first match that has any, trying the selectors in order."""
    return next((text for css in choices for element in select(root, css) if (text := text_of(element))), "")


def raw_text(element: Element) -> str:
    """Return all the text inside an element, with its white space as it is."""
    return str(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def text_of(element: Element) -> str:
    """Return all the text inside an element, on one line."""
    return " ".join(raw_text(element).split())


def length_of(element: Element) -> int:
    """Count the characters inside an element, leaving out white space."""
    return len("".join(raw_text(element).split()))


def letters_of(text: str) -> str:
    """Reduce a text to its letters and digits in lower case, so that two spellings of it can be compared."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", text)).casefold()


def has_ancestor(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def has_descendant(element: Element, *tags: str) -> bool:
    return next(element.iterdescendants(*tags), None) is not None


def has_content(element: Element) -> bool:
    """Tell whether an element holds any text or picture."""
    return bool((element.text or "").strip() or length_of(element)) or has_descendant(element, "img")


def make(tag: str, text: str = "", children: Iterable[Element] = (), **attributes: str) -> Element:
    """Make a new element. Its children are moved out of wherever they were."""
    element = etree.Element(tag, {name: without_controls(value) for name, value in attributes.items()})
    element.text = without_controls(text)
    for child in children:
        remove(child)
        element.append(child)
    return element


def become(element: Element, tag: str, text: str = "", **attributes: str) -> None:
    """Turn an element into another that holds only `text`, in the same place."""
    element.clear(keep_tail=True)
    element.tag = tag
    element.text = without_controls(text)
    element.attrib.update({name: without_controls(value) for name, value in attributes.items()})


def remove(element: Element) -> None:
    """Take an element out, leaving the text that follows it."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if element.tail and previous is not None:
        previous.tail = (previous.tail or "") + element.tail
    elif element.tail:
        parent.text = (parent.text or "") + element.tail
    element.tail = None
    parent.remove(element)


def remove_all(root: Element, elements: Iterable[Element]) -> None:
    """Take many elements out at once. Calling `remove` for each would copy the growing text every time."""
    if doomed := list(elements):
        for element in doomed:
            element.tag = "removed"
        remove_tagged(root, "removed")


def remove_tagged(root: Element, *tags: str) -> None:
    etree.strip_elements(root, *tags, with_tail=False)
    _join_texts(root)


def unwrap_tagged(root: Element, *tags: str) -> None:
    """Remove the tags of these elements, and keep what is inside them."""
    etree.strip_tags(root, *tags)
    _join_texts(root)


def _join_texts(root: Element) -> None:
    """Join the pieces of text that stripping tags has left side by side.

    WORKAROUND: lxml joins such pieces in quadratic time whenever the text is read.
    """
    for parent in root.xpath("descendant-or-self::*[text()[500]]"):
        owner, side = parent, "text"
        contents = parent.xpath("node()", smart_strings=False)
        for is_text, nodes in groupby(contents, lambda node: type(node) is str):
            if is_text:
                setattr(owner, side, "".join(nodes))
            else:
                owner, side = list(nodes)[-1], "tail"


def absolute(address: str, base_url: str, schemes: tuple[str, ...] = ("http", "https")) -> str:
    """Return the full address, or "" if it is broken, is of another scheme or has nothing to be relative to."""
    # Joining is slow, a page has hundreds of links, and most are whole or start from the site's root.
    site = _SITE.match(base_url) if address[:1] == "/" and address[:2] != "//" else None
    joined = site[0] + address if site else address
    if _PLAIN_ADDRESS.fullmatch(joined) and "/." not in joined:
        return joined
    if not base_url and address.startswith("//"):
        base_url = "https:"
    try:
        address = urljoin(base_url, address.strip())
        return address if urlsplit(address).scheme in schemes else ""
    except ValueError:
        return ""

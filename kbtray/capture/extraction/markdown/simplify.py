"""This module reduces cleaned HTML to the few elements that Markdown can express."""

import re
from itertools import islice
from urllib.parse import parse_qs, urlsplit

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.footnotes import normalise_footnotes
from kbtray.capture.extraction.cleaning.tables import normalise_tables
from kbtray.capture.extraction.dom import Element

_SPELLINGS = {"strong": "b", "em": "i", "del": "s strike", "code": "tt kbd samp", "ul": "menu dir"}
_SYNONYMS = {synonym: tag for tag, synonyms in _SPELLINGS.items() for synonym in synonyms.split()}
_BLOCKS = frozenset(
    [*dom.HEADINGS, "p", "div", "blockquote", "ul", "ol", "li", "pre", "hr", "table", "tr", "td", "note"]
)
_WRAPPING = frozenset(["a", "strong", "em", "del", "code", "sub", "sup", "q"])
_LEAVES = frozenset(["br", "img", "player", "tex", "noteref", "task"])
_BOLD = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)?")
_OUTLINK_GATES = re.compile(
    r"https?://(?:link\.(?:zhihu\.com|juejin\.(?:cn|im)|csdn\.net)|links?\.jianshu\.com|sspai\.com/link)\b"
)
_TWO_WORDS = re.compile(r"[a-z]{2}[A-Z\d$€£¥]|\d\d[A-Z]")
_UNWRAP = "unwrap"
# Writing Markdown recurses, and would overflow the stack. So deeper elements lose their tags, not their text.
_DEEPEST = 60


def simplify(root: Element, base_url: str) -> None:
    normalise_footnotes(root)
    normalise_tables(root)
    # The loop visits children before their parents, so that these sets are complete when a parent needs them.
    holding_blocks: set[Element] = set()
    filled: set[Element] = set()
    for element in reversed(list(root.iterdescendants())):
        text, tail = element.text, element.tail
        has_content = bool(text and not text.isspace()) or element in filled or element.tag in _LEAVES
        if not tail and text and element.get("class") and _is_set_apart(element):
            element.tail = " "
        holds_blocks = element in holding_blocks
        element.tag = tag = _markdown_tag(element, base_url, holds_blocks, has_content)
        if holds_blocks or tag in _BLOCKS:
            holding_blocks.add(element.getparent())
        if (has_content and tag != "br") or (tail and not tail.isspace()):
            filled.add(element.getparent())
    dom.unwrap_tagged(root, _UNWRAP)
    if dom.nests_deeper_than(root, _DEEPEST):
        for element, depth in list(dom.with_depths(root)):
            if depth > _DEEPEST and len(element) and element.tag not in ("tr", "td", "table"):
                element.tail = " " + (element.tail or "")
                element.tag = _UNWRAP
        dom.unwrap_tagged(root, _UNWRAP)
    for nested in list(root.iterdescendants("ul", "ol")):
        item = nested.getprevious()
        if item is not None and item.tag == "li" and nested.getparent().tag in ("ul", "ol"):
            item.append(nested)


def _markdown_tag(element: Element, base_url: str, holds_blocks: bool, has_content: bool) -> str:
    """Return the tag that Markdown has for an element, or the mark of one to be unwrapped."""
    tag = _SYNONYMS.get(element.tag, element.tag)
    if tag in ("span", "strong") and (weight := _BOLD.search(element.get("style", ""))):
        tag = "strong" if weight[1] else "span"
    if tag == "a":
        element.set("href", _destination(element.get("href", ""), base_url))
    if tag in _WRAPPING:
        if holds_blocks and tag == "a" and element.get("href"):
            _move_link_inside(element)
        if holds_blocks or not has_content or (tag == "a" and not element.get("href")):
            tag = _UNWRAP
    elif tag not in _BLOCKS and tag not in _LEAVES:
        tag = "div" if tag in dom.BLOCK_TAGS else _UNWRAP
    return _UNWRAP if tag == "div" and _only_wraps(element) else tag


def _move_link_inside(link: Element) -> None:
    """Link the heading or first line of a card. In Markdown, a link cannot hold the whole card."""
    lines = (
        each for each in link.iter("p", "div", *dom.HEADINGS) if not dom.has_descendant(each, "a", *_BLOCKS)
    )
    worded = list(islice(filter(dom.length_of, lines), 6))
    if line := [each for each in worded if each.tag in dom.HEADINGS] or worded:
        inner = line[0].makeelement("a", href=link.get("href"))
        inner.text, line[0].text = line[0].text, None
        inner.extend(list(line[0]))
        line[0].append(inner)


def _is_set_apart(element: Element) -> bool:
    """Tell whether only a style sheet separates an element's word from the next one's, as in a name and a job title."""
    following = element.getnext()
    if following is None or element.tag in dom.BLOCK_TAGS or following.get("class") == element.get("class"):
        return False
    if not _TWO_WORDS.fullmatch(f"{element.text[-2:]}{(following.text or '')[:1]}") or len(element):
        return False
    return element.getparent().tag != "p" and not dom.has_ancestor(element, "code", "pre", *dom.HEADINGS)


def _only_wraps(element: Element) -> bool:
    if len(element) != 1 or element[0].tag not in _BLOCKS:
        return False
    return not (element.text or "").strip() and not (element[0].tail or "").strip()


def _destination(address: str, base_url: str) -> str:
    """Return a link's absolute address, taken out of any site's redirect page. A link within the page gives ""."""
    if not address or address.startswith("#"):
        return ""
    address = dom.absolute(address, base_url, ("http", "https", "mailto", "ftp"))
    if _OUTLINK_GATES.match(address):
        query = parse_qs(urlsplit(address).query)
        target = (query.get("target") or query.get("to") or query.get("t") or [address])[0]
        return dom.absolute(dom.without_controls(target), "")
    return address

"""This module reduces cleaned HTML to the few elements that Markdown can express."""

import re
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
_KEPT_ATTRIBUTES = frozenset(["href", "src", "alt", "poster", "lang", "display", "number", "done", "start"])
_BOLD = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)?")
_OUTLINK_GATES = re.compile(
    r"https?://(?:link\.(?:zhihu\.com|juejin\.(?:cn|im)|csdn\.net)|links?\.jianshu\.com|sspai\.com/link)\b"
)
_UNWRAP = "unwrap"
# WORKAROUND: markdownify recurses, and would overflow the stack. So deeper elements lose their tags, not their text.
_DEEPEST = 60


def simplify(root: Element, base_url: str) -> None:
    normalise_footnotes(root)
    normalise_tables(root)
    # The loop visits children before their parents, so that these sets are complete when a parent needs them.
    holding_blocks: set[Element] = set()
    filled: set[Element] = set()
    for element in reversed(list(root.iterdescendants())):
        has_content = element in filled or element.tag in _LEAVES or bool((element.text or "").strip())
        _rename(element, base_url, element in holding_blocks, has_content)
        if element.tag in _BLOCKS or element in holding_blocks:
            holding_blocks.add(element.getparent())
        if (has_content and element.tag != "br") or (element.tail or "").strip():
            filled.add(element.getparent())
        for name in element.keys():  # noqa: SIM118
            if name not in _KEPT_ATTRIBUTES and name.isalnum():
                del element.attrib[name]
    dom.unwrap_tagged(root, _UNWRAP)
    for element, depth in list(dom.with_depths(root)):
        if depth > _DEEPEST and len(element) and element.tag not in ("tr", "td", "table"):
            element.tail = " " + (element.tail or "")
            element.tag = _UNWRAP
    dom.unwrap_tagged(root, _UNWRAP)
    for nested in root.xpath(".//ul/ul|.//ul/ol|.//ol/ul|.//ol/ol"):
        if (item := nested.getprevious()) is not None and item.tag == "li":
            item.append(nested)


def _rename(element: Element, base_url: str, holds_blocks: bool, has_content: bool) -> None:
    """Give an element the tag that Markdown has for it, or mark it to be unwrapped."""
    tag = _SYNONYMS.get(element.tag, element.tag)
    if tag in ("span", "strong") and (weight := _BOLD.search(element.get("style", ""))):
        tag = "strong" if weight[1] else "span"
    if tag == "a":
        element.set("href", _destination(element.get("href", ""), base_url))
    if tag in _WRAPPING:
        if holds_blocks or not has_content or (tag == "a" and not element.get("href")):
            tag = _UNWRAP
    elif tag not in _BLOCKS and tag not in _LEAVES:
        tag = "div" if tag in dom.BLOCK_TAGS else _UNWRAP
    if tag == "div" and _only_wraps(element):
        tag = _UNWRAP
    element.tag = tag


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

"""This module acts on the marks that the browser extension leaves in a page or selection that it has read.

`resources/extension/page/injected/markup.js` writes them. A page without marks is left as it is.
"""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.embeds import is_player
from kbtray.capture.extraction.cleaning.hidden import NOTICE
from kbtray.capture.extraction.cleaning.images import is_lazy, resolve_pictures
from kbtray.capture.extraction.cleaning.inventory import with_attribute
from kbtray.capture.extraction.dom import Element

MARK_PREFIX = "data-kbtray-"
_BASE = "data-kbtray-base"  # The element holds a frame's body or a selection, whose addresses are relative to this.
_SOURCE = "data-kbtray-source"  # The browser did not parse this <noscript>, so its text is HTML.
_UNSEEN = "data-kbtray-unseen"  # A style hides the element.

_FOLDED = re.compile(
    r"collaps|accordion|expand|spoiler|(?<![a-z])(?:un)?fold|toggle|read-?more|faq|answer|foot-?note|sidenote"
    r"|(?<![a-z])tab(?!le)|slide|carousel|gallery",
    re.IGNORECASE,
)
_MOST_OF_THE_TEXT = 0.55
_SHORTEST_PROSE = 80  # characters in a paragraph
_ENOUGH_PROSE = 200  # characters in all such paragraphs


def settle_drawn_parts(root: Element) -> None:
    """Turn a drawn page into an ordinary one, which holds only what its reader can see or unfold."""
    for fallback in [each for each in root.iter("noscript") if each.get(_SOURCE) is not None]:
        body = dom.parse(f"<body>{dom.raw_text(fallback)}").find("body")
        dom.become(fallback, "noscript", body.text or "")
        fallback.extend(list(body))
    _drop_unseen(root)
    # A frame inside a frame comes first, so that its addresses are absolute before the outer base is applied.
    for part in reversed(with_attribute(root, _BASE)):
        _settle_part(part, part.attrib.pop(_BASE))


def _settle_part(part: Element, base_url: str) -> None:
    if is_player(base_url) and part.xpath("preceding-sibling::*[1][self::iframe]"):
        dom.remove(part)  # The note links to a video player, and has no use for the words on its buttons.
        return
    resolve_pictures(part, base_url)
    for link in part.xpath(".//a[@href][not(starts-with(@href,'#'))]"):
        link.set("href", dom.absolute(link.get("href"), base_url) or link.get("href"))


def _drop_unseen(root: Element) -> None:
    marked = [each for each in with_attribute(root, _UNSEEN) if not each.xpath(f"ancestor::*/@{_UNSEEN}")]
    if not marked:
        return
    opened = {name for names in root.xpath("//@aria-controls") for name in names.split()}
    opened |= {address[1:] for address in root.xpath("//sup//a/@href[starts-with(.,'#')]")}
    unseen = [element for element in marked if not _is_content(element, opened)]
    for panel in set(marked).difference(unseen):
        if panel.get("id") in opened:  # Cleaning would take a closed accordion's panel for clutter.
            panel.attrib.pop("hidden", None)
            panel.attrib.pop("style", None)
    if (article := _article_not_yet_shown(root, unseen)) is not None:
        unseen.remove(article)
    head = next(root.iter("head"), root)
    for element in unseen:
        # These are never seen wherever they stand, and say what the page is about.
        for data in list(element.iterdescendants("meta", "script")):
            if not data.get("type", "").startswith("math/"):
                dom.remove(data)
                head.append(data)
    dom.remove_all(root, unseen)


def _names_of(element: Element) -> str:
    return " ".join([element.tag, *(element.get(name, "") for name in ("class", "id", "role"))])


def _is_content(element: Element, opened: set[str]) -> bool:
    """Tell whether a hidden element is one that the reader can unfold, or the source of something that is shown."""
    if NOTICE.search(_names_of(element)):
        return False
    if element.get("id") in opened or _FOLDED.search(_names_of(element)) or is_lazy(element):
        return True
    if element.xpath("preceding-sibling::*[1]/descendant-or-self::*[@aria-expanded='false']"):
        return True
    length = dom.length_of(element)
    if 2 * sum(map(dom.length_of, element.iter("pre", "math"))) > length:
        return True
    # Tabs and accordions often name only the element around all their panels.
    parent = element.getparent()
    return parent.tag != "body" and bool(_FOLDED.search(_names_of(parent)))


def _article_not_yet_shown(root: Element, unseen: list[Element]) -> Element | None:
    """Return the hidden element that has most of the text, if the page shows next to no prose of its own.

    Some pages hide their article until a script has run, and the user may have blocked that script.
    """
    lengths = {element: _text_length(element) for element in unseen if not NOTICE.search(_names_of(element))}
    largest = max(lengths, key=lengths.__getitem__, default=None)
    if largest is None or lengths[largest] < _MOST_OF_THE_TEXT * _text_length(root.find("body")):
        return None
    shown = map(dom.length_of, root.xpath(f"//p[not(ancestor-or-self::*[@{_UNSEEN}]|ancestor::noscript)]"))
    return largest if sum(length for length in shown if length > _SHORTEST_PROSE) < _ENOUGH_PROSE else None


def _text_length(element: Element) -> int:
    return dom.length_of(element) - sum(map(dom.length_of, element.iter("script")))

"""This module finds the parts of a page that a reader would not see."""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.texts import has_more_children
from kbtray.capture.extraction.dom import Element

NOTICE = re.compile(r"dialog|modal|pop-?up|overlay|cookie|consent|paywall|toast|tooltip|menu", re.IGNORECASE)

_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|(?:left|top|text-indent)\s*:\s*-\d{4,}px|clip\s*:\s*rect\(\s*[01](?:px)?[ ,])",
    re.IGNORECASE,
)
_INVISIBLE_STYLE = re.compile(r"(?<![\w-])visibility\s*:\s*(?:hidden|collapse)", re.IGNORECASE)
_NO_SIZE = re.compile(r"(?<![\w-])font-size\s*:\s*0(?:px|pt|em)?\s*(?:;|$)", re.IGNORECASE)
_ANIMATED = re.compile(r"\bwow\b|anim|fade|reveal|slide|aos|data-sr|visibility\s*:\s*visible", re.IGNORECASE)
_PANEL = re.compile(
    r"accordion|collaps|spoiler|faq|tab-?(?:pane|content)|(?:toggle|more)[-_]?(?:content|text)", re.IGNORECASE
)
_UNSEEN_CLASSES = frozenset(
    """sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only u-srOnly show-for-sr
    element-invisible offscreen headerlink mw-editsection hash-link header-anchor anchorjs-link MathJax_Preview
    jammer""".split()  # noqa: SIM905
)
# Some pages hide their whole body until a script has run, so a hidden part with this share of the text is kept.
_HIDDEN_BODY_SHARE = 0.55
_SHORTEST_BODY = 200  # characters
# Invisible text still takes up room, so this much of it is no message: a script is about to show it.
_LONGEST_INVISIBLE = 600


def hidden_parts(inventory: Inventory) -> list[Element]:
    """Return the hidden elements, except those that the reader can open or that a script is about to show."""
    root = inventory.root
    suspects = {*root.iter("noscript", "template"), *inventory.having("hidden", "style")}
    suspects.update(inventory.named(*(name.lower() for name in _UNSEEN_CLASSES)))
    lengths = {each: dom.length_of(each) for each in suspects if is_hidden(each) and not _can_be_opened(each)}
    if max(lengths.values(), default=0) <= _SHORTEST_BODY:
        return list(lengths)
    large = max(_SHORTEST_BODY, dom.length_of(root) * _HIDDEN_BODY_SHARE)
    return [element for element, length in lengths.items() if length <= large]


def is_hidden(element: Element) -> bool:
    if element.tag == "template" and element.get("shadowrootmode"):
        return False  # A browser shows it in place of its parent's content.
    if element.tag in ("noscript", "template") or element.get("hidden") not in (None, "until-found"):
        return True
    if (style := element.get("style")) and _is_hidden_by_style(element, style):
        return True
    return not _UNSEEN_CLASSES.isdisjoint(element.get("class", "").split()) and not _is_whole_heading(element)


def _is_whole_heading(link: Element) -> bool:
    """Tell whether a permalink is wrapped around its heading's words, and does not stand beside them."""
    heading = link.getparent()
    if link.tag != "a" or heading is None or heading.tag not in dom.HEADINGS or has_more_children(heading, 3):
        return False
    return dom.length_of(link) == dom.length_of(heading) > 1


def reveal(element: Element) -> None:
    """Make an element that is known to be content count as shown."""
    if is_hidden(element) or element.tag == "dialog":
        for name in ("style", "hidden", "class"):
            element.attrib.pop(name, None)
        element.tag = "div" if element.tag in ("noscript", "template", "dialog") else element.tag


def _is_hidden_by_style(element: Element, style: str) -> bool:
    # Searching is slow, and most styles have none of these words.
    style = style.lower()
    if ("none" in style or "px" in style or "rect" in style) and _HIDING_STYLE.search(style):
        return True
    if "visibility" in style and _INVISIBLE_STYLE.search(style):
        return _stays_invisible(element)
    # Editors give a wrapper no font size, and the text inside it a size of its own.
    return not len(element) and "font-size" in style and bool(_NO_SIZE.search(style))


def _stays_invisible(element: Element) -> bool:
    signs = [element.get("class", ""), element.get("style"), *element.keys()]
    signs += element.xpath("descendant::*/@style[contains(.,'visible')]")
    return not _ANIMATED.search(" ".join(signs)) and dom.length_of(element) <= _LONGEST_INVISIBLE


def opens_panel(button: Element) -> bool:
    return _is_named_panel(button) or _is_named_panel(button.getparent())


def _is_named_panel(element: Element) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    return bool(_PANEL.search(names)) and not NOTICE.search(names) and "nav" not in names


def _can_be_opened(element: Element) -> bool:
    """Tell whether a hidden element is a tab or a folded panel, such as an answer or code in another language."""
    is_panel = _is_named_panel(element) or element.get("role") in ("tabpanel", "region")
    return is_panel or dom.has_descendant(element, "pre")

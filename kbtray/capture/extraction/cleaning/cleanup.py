"""This module holds the cleaning pass that every page and every copied selection goes through."""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.code import normalise_code
from kbtray.capture.extraction.cleaning.formulas import normalise_formulas, typeset_text
from kbtray.capture.extraction.cleaning.images import normalise_images
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.dom import Element

_NEVER_TEXT = (
    *("script", "style", "link", "meta", "title", "svg", "canvas", "iframe", "noframes", "noembed", "map"),
    *("video", "audio", "select", "datalist", "textarea", "input", "dialog", "rp", "rt"),
)
# WORKAROUND: libxml2 does not know that these have no end tag, and puts what follows inside them.
_VOID = ("source", "track", "embed", "wbr")
_HIDDEN_STYLE = re.compile(r"(?<![\w-])display\s*:\s*none", re.IGNORECASE)
_INVISIBLE_STYLE = re.compile(r"(?<![\w-])visibility\s*:\s*hidden", re.IGNORECASE)
_UNSEEN_CLASSES = frozenset(
    """sr-only visually-hidden visuallyhidden screen-reader-text u-srOnly headerlink mw-editsection hash-link
    header-anchor anchorjs-link MathJax_Preview jammer""".split()  # noqa: SIM905
)
_PERMALINK_SIGNS = ("§", "¶", "#", "🔗")
_KEEPS_LINES = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)")
# Some pages hide their whole body until a script has run, so a hidden part with this share of the text is kept.
_HIDDEN_BODY_SHARE = 0.55


def clean(root: Element, base_url: str) -> None:
    """Remove what a reader would not see as text, and give formulas, pictures and code one form each."""
    inventory = Inventory(root)
    normalise_formulas(inventory)
    normalise_images(root, base_url)
    for box in list(filter(_is_task, root.iter("input"))):
        box.tail = (box.tail or "").lstrip()
        dom.become(box, "task", done="x" if box.get("checked") is not None else " ")
    dom.remove_tagged(root, *_NEVER_TEXT)
    if dom.has_descendant(root, *_VOID):
        dom.unwrap_tagged(root, *_VOID)
    normalise_code(inventory)
    permalinks = [link for link in root.iter("a") if link.text in _PERMALINK_SIGNS and not len(link)]
    buttons = [button for button in root.iter("button") if not _is_content_button(button)]
    dom.remove_all(root, [*_hidden_parts(inventory), *permalinks, *buttons])
    typeset_text(root)
    for element in inventory.having("style"):
        if element.tag != "pre" and _KEEPS_LINES.search(element.get("style", "")):
            break_lines(element)


def break_lines(element: Element) -> None:
    """Turn the newlines of an element's own text into <br>."""
    children = list(element)
    first, *rest = (element.text or "").split("\n")
    element.text = first
    laid_out = [_line(line) for line in rest]
    for child in children:
        child.tail, *rest = (child.tail or "").split("\n")
        laid_out += [child, *map(_line, rest)]
    element.extend(laid_out)


def _line(text: str) -> Element:
    line_break = dom.make("br")
    line_break.tail = text
    return line_break


def is_hidden(element: Element) -> bool:
    return bool(
        element.tag in ("noscript", "template")
        or element.get("hidden") not in (None, "until-found")
        or _HIDDEN_STYLE.search(element.get("style", ""))
        # Invisible paragraphs still take up room, so a script is about to show them. They are kept.
        or (_INVISIBLE_STYLE.search(element.get("style", "")) and not dom.has_descendant(element, "p"))
        or not _UNSEEN_CLASSES.isdisjoint(element.get("class", "").split())
    )


def _hidden_parts(inventory: Inventory) -> list[Element]:
    root = inventory.root
    suspects = {*root.iter("noscript", "template"), *inventory.having("hidden", "style")}
    suspects.update(inventory.named(*(name.lower() for name in _UNSEEN_CLASSES)))
    lengths = {each: dom.length_of(each) for each in suspects if is_hidden(each) and not _is_tab(each)}
    large = 200.0
    if max(lengths.values(), default=0) > large:
        large = max(large, dom.length_of(root) * _HIDDEN_BODY_SHARE)
    return [element for element, length in lengths.items() if length <= large]


def _is_task(box: Element) -> bool:
    return box.get("type") == "checkbox" and box.get("disabled") is not None and dom.has_ancestor(box, "li")


def _is_tab(element: Element) -> bool:
    """Tell whether a hidden element is a tab that the reader could open, such as code in another language."""
    return element.get("role") == "tabpanel" or dom.has_descendant(element, "pre")


def _is_content_button(button: Element) -> bool:
    """Tell whether a button holds content, as an accordion's heading or a zoomable picture does."""
    return dom.has_ancestor(button, *dom.HEADINGS) or dom.has_descendant(button, "img", *dom.HEADINGS)

"""This module holds the cleaning pass that every page and every copied selection goes through."""

import re
from functools import cache

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.code.blocks import normalise_code
from kbtray.capture.extraction.cleaning.controls import (
    is_content_button,
    name_panels,
    open_disclosures,
    show_fields,
    spell_out_icons,
)
from kbtray.capture.extraction.cleaning.diagrams import describe_diagrams
from kbtray.capture.extraction.cleaning.embeds import link_to_embeds
from kbtray.capture.extraction.cleaning.endnotes import link_loose_marks, separate_notes
from kbtray.capture.extraction.cleaning.footnotes import find_footnotes, find_targets
from kbtray.capture.extraction.cleaning.hidden import hidden_parts, is_hidden, reveal
from kbtray.capture.extraction.cleaning.images import lift_pictures_from_headings, normalise_images
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.math.delimited import typeset_text
from kbtray.capture.extraction.cleaning.math.formulas import normalise_formulas
from kbtray.capture.extraction.cleaning.sidenotes import gather_sidenotes
from kbtray.capture.extraction.cleaning.tables import rebuild_aria_tables
from kbtray.capture.extraction.dom import Element

_NEVER_TEXT = (
    *("script", "style", "link", "meta", "title", "svg", "canvas", "iframe", "noframes", "noembed", "map"),
    *("video", "audio", "select", "datalist", "textarea", "input", "rp", "rt"),
)
# WORKAROUND: libxml2 does not know that these have no end tag, and puts what follows inside them.
_VOID = ("source", "track", "embed", "wbr")
_PERMALINK_SIGNS = ("§", "¶", "#", "🔗")
_KEEPS_LINES = re.compile(r"white-space\s*:\s*(?:pre|break-spaces)")


def clean(root: Element, base_url: str) -> None:
    """Remove what a reader would not see as text, and give formulas, pictures, code, tables and notes one form each."""
    inventory = Inventory(root)
    normalise_formulas(inventory)
    normalise_images(inventory, base_url)
    link_to_embeds(inventory, base_url)
    describe_diagrams(root)
    spell_out_icons(root)
    show_fields(root)
    for box in list(filter(_is_task, root.iter("input"))):
        box.tail = (box.tail or "").lstrip()
        dom.become(box, "task", done="x" if box.get("checked") is not None else " ")
    dom.remove_tagged(root, *_NEVER_TEXT)
    if dom.has_descendant(root, *_VOID):
        dom.unwrap_tagged(root, *_VOID)
    normalise_code(inventory)
    name_panels(inventory)
    open_disclosures(inventory)
    rebuild_aria_tables(inventory)
    _link_notes(inventory)
    permalinks = [link for link in root.iter("a") if link.text in _PERMALINK_SIGNS and not len(link)]
    buttons = [button for button in root.iter("button") if not is_content_button(button)]
    dom.remove_all(root, [*hidden_parts(inventory), *root.iter("dialog"), *permalinks, *buttons])
    lift_pictures_from_headings(root)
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


def _link_notes(inventory: Inventory) -> None:
    """Give every note the form of a linked footnote. One that is hidden until its mark is clicked is brought out."""
    root = inventory.root
    if targets := find_targets(root):
        separate_notes(targets)
    targets |= link_loose_marks(inventory, targets)
    gather_sidenotes(inventory, targets)
    is_out_of_sight = cache(lambda element: element.tag == "dialog" or is_hidden(element))
    for mark, note in find_footnotes(root).items() if targets else ():
        hiding = set(filter(is_out_of_sight, (note, *note.iterancestors())))
        if hiding.difference(mark.iterancestors()):
            reveal(note)
            root.append(dom.make("ol" if note.tag == "li" else "div", children=[note]))


def _is_task(box: Element) -> bool:
    return box.get("type") == "checkbox" and box.get("disabled") is not None and dom.has_ancestor(box, "li")

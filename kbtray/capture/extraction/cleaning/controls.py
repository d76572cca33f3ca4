"""This module keeps what a page says through its controls and icons, which cleaning would otherwise remove."""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.hidden import NOTICE, is_hidden, opens_panel, reveal
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.texts import words_before
from kbtray.capture.extraction.dom import Element

_TICK = re.compile(r"(?<![a-z])(?:check(?:mark)?|tick)(?![a-z])", re.IGNORECASE)
_CROSS = re.compile(r"(?<![a-z])(?:times|xmark|cross)(?![a-z])|(?:lucide|bi|icon)-x(?![a-z])", re.IGNORECASE)
_LONGEST_LABEL = 60
_MOST_ICON_PARTS = 20


def show_fields(root: Element) -> None:
    """Make code of each read-only field, in which a page offers a command or a listing to be copied."""
    for field in list(root.iter("textarea", "input")):
        if field.get("readonly") is None or is_hidden(field) or field.get("aria-hidden") == "true":
            continue
        if field.tag == "textarea":
            if dom.length_of(field):
                dom.become(field, "pre", dom.raw_text(field))
        elif field.get("type", "text") == "text":
            value = field.get("value", "")
            # A lone address is the page's own, offered for sharing.
            if " " in value.strip() or (value and words_before(field) and not value.startswith("http")):
                dom.become(field, "code", value)


def spell_out_icons(root: Element) -> None:
    """Give words to each cell that shows only an icon, as the cells of a table that compares products do."""
    for cell in list(root.iter("td")):
        if len(cell) and not (cell.text or "").strip() and (meaning := _meaning_of_icon(cell)):
            dom.become(cell, "td", meaning, **{name: cell.get(name, "") for name in ("colspan", "rowspan")})


def _meaning_of_icon(cell: Element) -> str:
    parts: list[Element] = []
    for part in cell.iterdescendants():
        if part.tag in ("a", "button", "img", "tex", "player", "table") or len(parts) > _MOST_ICON_PARTS:
            return ""
        parts.append(part)
    icons = [part for part in parts if part.tag in ("svg", "i", "span", "input")]
    unseen = [part for part in parts if part.tag == "title" or (part.tag == "span" and is_hidden(part))]
    if not icons or dom.length_of(cell) > sum(map(dom.length_of, unseen)):
        return ""
    labels = [*map(dom.text_of, unseen), *(icon.get("aria-label", "") for icon in icons)]
    if label := next((each for each in labels if 0 < len(each) < _LONGEST_LABEL), ""):
        return label
    names = " ".join(f"{icon.get('class', '')} {icon.get('data-icon', '')}" for icon in icons)
    if _TICK.search(names) or any(icon.get("checked") is not None for icon in icons):
        return "✓"
    return "✗" if _CROSS.search(names) else ""


def name_panels(inventory: Inventory) -> None:
    """Open each tab's panel with the tab's name. All the panels are kept, and only this tells them apart."""
    with_roles = inventory.having("role")
    tabs = [each for each in with_roles if each.get("role") == "tab"]
    panels = [each for each in with_roles if each.get("role") == "tabpanel"]
    by_id = {panel.get("id"): panel for panel in panels if panel.get("id")}
    for place, tab in enumerate(tabs):
        in_order = panels[place] if len(tabs) == len(panels) else None
        panel, name = by_id.get(tab.get("aria-controls"), in_order), dom.text_of(tab)
        if panel is None or panel.getparent() is None or tab.tag != "button" or is_content_button(tab):
            continue
        if 0 < len(name) < _LONGEST_LABEL and dom.has_content(panel):
            panel.addprevious(dom.make("p", children=[dom.make("strong", name)]))


def open_disclosures(inventory: Inventory) -> None:
    """Show each text that the button just above it unfolds, and keep that button's words."""
    for button in inventory.having("aria-controls"):
        if button.tag != "button" or button.get("aria-expanded") is None or button.get("aria-haspopup"):
            continue
        beside = (each.getnext() for each in (button, button.getparent()) if each is not None)
        panel = next((each for each in beside if each is not None), None)
        if panel is None or panel.get("id") != button.get("aria-controls") or not _is_plain_text(panel):
            continue
        reveal(panel)
        button.tag = "span"


def _is_plain_text(panel: Element) -> bool:
    """Tell a folded text from a menu, a form or a notice."""
    if NOTICE.search(f"{panel.get('class', '')} {panel.get('id')}") or dom.has_descendant(
        panel, "label", "form"
    ):
        return False
    return dom.length_of(panel) > 2 * sum(map(dom.length_of, panel.iter("a")))


def is_content_button(button: Element) -> bool:
    """Tell whether a button holds content, as an accordion's heading, a zoomable picture or a glossary's term does."""
    if dom.raw_text(button).rstrip().endswith(("?", "？")) or (
        opens_panel(button) and dom.length_of(button) > 15
    ):
        return True
    is_in_sentence = (button.tail or "").strip() and dom.length_of(button) > 1 and words_before(button)
    return bool(is_in_sentence) or (
        dom.has_ancestor(button, *dom.HEADINGS) or dom.has_descendant(button, "img", *dom.HEADINGS)
    )

"""This module finds the item that a drawn page shows in a dialog, as a board or a feed does over its list."""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.stale_claims import LOADED_FROM, has_navigated
from kbtray.capture.extraction.dom import Element

_OPEN = f"/*[@{LOADED_FROM}]//*[self::dialog[@open] or @role='dialog' and @aria-modal='true']"
_ASKS_FOR_DETAILS = ".//input[@type='email' or @type='password' or @type='tel']"
_ASKS_FOR_CONSENT = re.compile(r"cookies|privacy|consent|datenschutz|隐私|隱私|用户协议", re.IGNORECASE)
_SHORTEST_ITEM = 100  # characters


def bring_out_dialog(root: Element, url: str) -> None:
    """Keep an open dialog that has something to read. If it has an address of its own, it is the whole page."""
    items = [dialog for dialog in root.xpath(_OPEN) if _is_an_item(dialog)]
    if not items:
        return
    item, body = items[-1], root.find("body")
    item.tag = "div"
    item.attrib.clear()  # Its names would have it taken for a pop-up.
    if has_navigated(root, url):
        dom.remove(item)
        dom.become(body, "body")
        body.append(item)


def _is_an_item(dialog: Element) -> bool:
    text = dom.text_of(dialog)
    return len(text) >= _SHORTEST_ITEM and not (
        dialog.xpath(_ASKS_FOR_DETAILS) or _ASKS_FOR_CONSENT.search(text)
    )

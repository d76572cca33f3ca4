"""This module puts together pages that React has streamed.

React sends the slow parts of a page last, hidden, for a script to move into place.
"""

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element


def place_streamed_parts(root: Element) -> None:
    """Move each late part to its place. The part with the id `S:1` belongs at the template `B:1` or `P:1`."""
    templates = [(template.get("id", ""), template) for template in root.iter("template")]
    slots = {name[1:]: template for name, template in templates if name.startswith(("B:", "P:"))}
    for part in root.xpath("body/div[starts-with(@id,'S:')]") if slots else ():
        slot = slots.pop(part.get("id")[1:], None)
        if slot is not None and part not in slot.iterancestors():
            dom.remove(part)
            dom.become(slot, "span", part.text or "")
            slot.extend(list(part))

"""React sends the slow parts of a page last, hidden, for a script to move into place."""

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element


def place_streamed_parts(root: Element) -> None:
    """The part `S:1` belongs where the template `B:1` or `P:1` stands."""
    slots = {
        slot.get("id", "")[1:]: slot
        for slot in root.iter("template")
        if slot.get("id", "")[:2] in ("B:", "P:")
    }
    for part in root.xpath("body/div[starts-with(@id,'S:')]") if slots else ():
        slot = slots.pop(part.get("id")[1:], None)
        if slot is not None and part not in slot.iterancestors():
            dom.remove(part)
            dom.become(slot, "span", part.text or "")
            slot.extend(list(part))

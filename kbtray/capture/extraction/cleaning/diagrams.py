"""This module keeps the words of the SVG diagrams that are drawn inside a page.

The drawing itself is not kept. It takes its look from the page's style sheets, and kbtray's reader shows no SVG.
"""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.core.i18n import tr

_SMALLEST_DIAGRAM = 150  # pixels across
_DECORATION = re.compile(r"logo|icon|avatar|spinner|divider", re.IGNORECASE)
_MOST_LABELS = 300


def describe_diagrams(root: Element) -> None:
    """Put a line that names each diagram and lists its labels before it."""
    for drawing in list(root.iter("svg")):
        is_likely = dom.has_descendant(drawing, "text", "foreignobject", "title") or drawing.get("aria-label")
        if (
            is_likely
            and not dom.has_ancestor(drawing, "svg", "a", "button", "nav")
            and (words := _words(drawing))
        ):
            drawing.addprevious(dom.make("p", tr("Diagram, not saved: {words}", words=words)))


def _words(drawing: Element) -> str:
    texts = (" ".join(" ".join(each.itertext()).split()) for each in drawing.iter("text", "foreignobject"))
    labels = list(dict.fromkeys(filter(None, texts)))[:_MOST_LABELS]
    names = [drawing.get("aria-label", ""), *map(dom.text_of, drawing.iterchildren("title", "desc"))]
    is_figure = dom.has_ancestor(drawing, "figure") or any(len(name.split()) > 3 for name in names)
    is_decoration = (
        _DECORATION.search(f"{drawing.get('class')} {names[:2]}") or drawing.get("aria-hidden") == "true"
    )
    if len(labels) < 2 and (is_decoration or not is_figure or _width(drawing) < _SMALLEST_DIAGRAM):
        return ""
    return " · ".join(dict.fromkeys(filter(None, [*names, *labels])))


def _width(drawing: Element) -> int:
    sizes = [drawing.get("width", ""), *drawing.get("viewbox", "").replace(",", " ").split()[2:3]]
    widths = (re.fullmatch(r"([0-9]{1,5})(?:\.\d*)?(?:px|pt)?", size) for size in sizes)
    return next((int(width[1]) for width in widths if width), 0)

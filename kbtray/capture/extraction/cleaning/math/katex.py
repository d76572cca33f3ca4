"""This module reads a formula that KaTeX has drawn, when the MathML that it usually adds is gone."""

from itertools import zip_longest

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

_VARIANTS = {
    **{"mathbb": "double-struck", "mathcal": "script", "mathscr": "script", "mathfrak": "fraktur"},
    **{"mathbf": "bold", "boldsymbol": "bold-italic", "mathsf": "sans-serif", "mathtt": "monospace"},
}
_STACKED = {
    "mfrac",
    "msupsub",
    "sqrt",
    "overline",
    "underline",
    "accent",
    "op-limits",
    "mtable",
    "munder",
    "mover",
    "x-arrow",
}


def katex_to_mathml(drawing: Element) -> Element:
    """Return the MathML for a `katex-html` element. Each `vlist` in it is a stack, listed from the bottom up."""
    nodes: dict[Element, Element] = {}
    for part in reversed(list(drawing.iter())):
        nodes[part] = _node(part, [nodes.pop(child) for child in part])
    return dom.make("math", children=[nodes[drawing]])


def _classes(part: Element) -> set[str]:
    return {name.removeprefix("katex-") for name in part.get("class", "").split()}


def _node(part: Element, children: list[Element]) -> Element:
    names = _classes(part)
    if "color:transparent" in part.get("style", ""):
        return dom.make("mrow")
    if text := (part.text or "").strip("\u200b \n"):
        is_text = "text" in _classes(part.getparent())
        variant = next((_VARIANTS[name] for name in names if name in _VARIANTS), "")
        tokens = [dom.make("mtext", part.text)] if is_text else [dom.make("mn", text, mathvariant=variant)]
        return dom.make("mrow", children=tokens + children)
    if "vlist" in names:
        # A table's columns run from the top down, and an empty cell keeps its place.
        is_column = bool(part.xpath("../../parent::*[starts-with(@class,'col-align')]"))
        is_strut = len(part) == 1 and not len(part[0])
        return dom.make(
            "stack", children=children if is_column and not is_strut else filter(dom.length_of, children)
        )
    row = dom.make("mrow", children=children)
    stacks = _stacks(row) if names & _STACKED else []
    if not stacks:
        return _with_base(row)
    layers = list(stacks[-1])
    if "mfrac" in names:
        has_line = part.xpath("*/*/*/*/*[contains(@class,'frac-line')]")
        return dom.make("mfrac", children=layers[::-1], linethickness="" if has_line else "0")
    if "msupsub" in names:
        # A stack that reaches below the line has the class `vlist-t2`.
        kind = "msubsup" if len(layers) > 1 else "msub" if "vlist-t2" in _classes(part[0]) else "msup"
        return dom.make(kind, children=[dom.make("mrow"), *layers])
    if "sqrt" in names:
        return dom.make("mroot", children=[layers[0], *(stacks[0] if len(stacks) > 1 else ())])
    if names & {"overline", "underline"}:
        return dom.make("menclose", children=layers, notation="top" if "overline" in names else "bottom")
    if "accent" in names:
        # Arrows and wide hats are drawn without a character, and only the hats are stretched out of shape.
        is_hat = part.xpath(".//svg[@preserveaspectratio='none']")
        return dom.make("mover", children=[*layers, dom.make("mo", "^" if is_hat else "→")][:2])
    if names & {"munder", "mover"}:
        return dom.make(
            "munder" if "munder" in names else "mover", children=layers[:: -1 if "munder" in names else 1]
        )
    if "x-arrow" in names:
        return dom.make("mover", children=[dom.make("mo", "→"), layers[0]])
    if "op-limits" in names and len(layers) > 1:
        is_below = part.xpath("*/*/*/*[1]/*[contains(@class,'sizing')]")
        kind = "munderover" if len(layers) > 2 else "munder" if is_below else "mover"
        return dom.make(kind, children=[layers[1], layers[0], *layers[2:]] if is_below else layers)
    lines = zip_longest(*stacks)
    cells = ([dom.make("mrow") if cell is None else cell for cell in line] for line in lines)
    return dom.make("mtable", children=[dom.make("mtr", children=line) for line in cells])


def _stacks(row: Element) -> list[Element]:
    """Return the stacks that lie in a row under nothing but other rows, at the depth where KaTeX puts them."""
    return [stack for stack in row.xpath("mrow/mrow/stack|mrow/mrow/mrow/stack") if len(stack)]


def _with_base(row: Element) -> Element:
    """Give scripts their base, which is whatever stands before them."""
    if len(row) > 1 and row[-1].tag in ("msub", "msup", "msubsup") and not len(row[-1][0]):
        row[-1][0].extend(row[:-1])
    return row

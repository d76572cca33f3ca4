"""This module turns a formula that MathJax has drawn, as SVG or as HTML, back into MathML.

Both forms still name their nodes and characters. WeChat allows formulas in no other form than SVG.
"""

import re
from collections.abc import Callable

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.math.mathml import TOKENS
from kbtray.capture.extraction.dom import Element

_CODE = re.compile(r"(?:^|mjx-c)(1?[0-9A-F]{2,4})\b")
# A tall or wide bracket is drawn from pieces. These are the first and the last piece of each.
_BRACKETS = {
    **{
        "⎛⎝": "(",
        "⎞⎠": ")",
        "⎡⎣": "[",
        "⎤⎦": "]",
        "⎧⎩": "{",
        "⎫⎭": "}",
        "⎡⎢": "⌈",
        "⎤⎥": "⌉",
        "⎣⎢": "⌊",
        "⎦⎥": "⌋",
    },
    **{"\ue150\ue151": "⏞", "\ue152\ue153": "⏟"},
}
_LIMITS = ("munder", "mover", "munderover")


def svg_to_mathml(top: Element) -> Element:
    """Return the MathML for the group that is named `math` in a drawing."""
    return _rebuild(top, lambda part: part.get("data-mml-node", ""), _arrange_drawn)


def html_to_mathml(top: Element) -> Element:
    """Return the MathML for an <mjx-math>."""
    return _rebuild(top, _html_kind, _arrange_html)


def _rebuild(
    top: Element, kind_of: Callable[[Element], str], arrange: Callable[..., list[Element]]
) -> Element:
    """Build a node for each part that has a kind. `arrange` puts a node's children in MathML's order."""
    nodes: dict[Element, list[Element]] = {}
    for part in reversed(list(top.iter())):
        inside = [node for child in part for node in nodes.pop(child)]
        if not (kind := kind_of(part)).isalpha():
            nodes[part] = inside
            continue
        node = dom.make(
            kind.lower(), _characters(part) if kind in TOKENS else "", place=part.get("transform", "")
        )
        if kind == "mi" and any("TEX-C" in f"{each.get('class')}{each.get('xlink:href')}" for each in part):
            node.set("mathvariant", "script")
        node.extend(arrange(part, node, inside))
        nodes[part] = [node]
    math = dom.make("math", children=nodes[top])
    math.set("data-latex", top.get("data-latex", ""))
    return math


def _characters(token: Element) -> str:
    signs = []
    for part in token.iter():
        code = _CODE.search(
            part.get("data-c") or (part.get("class", "") if part.tag.startswith("mjx-") else "")
        )
        if not (code and part.tag == "g"):  # Such a group holds the characters that make it up.
            signs.append(chr(int(code[1], 16)) if code else (part.text or "").strip("\n"))
        if code and part.tag.startswith("mjx-stretchy"):
            return signs[-1]
    text = "".join(signs)
    brackets = (sign for pieces, sign in _BRACKETS.items() if text[:1] == pieces[0] and pieces[1] in text)
    # A long bar or arrow is its own sign, followed by lengths of line.
    is_stretched = dom.has_descendant(token, "svg")
    return next(brackets, text[:1] if is_stretched else text)


def _arrange_drawn(part: Element, node: Element, children: list[Element]) -> list[Element]:
    if node.tag == "mfrac" and part.find("rect") is None:
        node.set("linethickness", "0")
    if node.tag == "menclose":
        node.set("notation", "box" if part.find("rect") is not None else "updiagonalstrike")
    if node.tag in ("msqrt", "mroot"):
        return (
            children[:-1] if children and children[-1].tag == "mo" else children
        )  # The last is the root sign.
    if node.tag in ("msubsup", "munderover"):
        return children[:1] + sorted(children[1:], key=_height)
    return children


def _height(node: Element) -> float:
    """Return how far a node is shifted upwards, which tells a subscript from a superscript."""
    shift = re.search(r"translate\([^, ]*,? ?(-?\d+)", node.get("place"))
    return float(shift[1]) if shift else 0


def _html_kind(part: Element) -> str:
    kind = str(part.tag).removeprefix("mjx-")
    # A base with both limits has an <mjx-munder> inside it, which is only layout.
    if kind == "munder" and [each.tag for each in part.iterancestors()][:2] == ["mjx-box", "mjx-munderover"]:
        return ""
    return kind if kind == "texatom" or (kind.startswith("m") and kind not in ("mid", "mark")) else ""


def _arrange_html(part: Element, node: Element, children: list[Element]) -> list[Element]:
    """Reorder the children, since the HTML has them from the top down and from left to right."""
    if node.tag == "mfrac" and part.find("mjx-frac[@atop]") is not None:
        node.set("linethickness", "0")
    if node.tag == "menclose":
        is_struck = any(child.tag.endswith("strike") for child in part)
        node.set("notation", "updiagonalstrike" if is_struck else "box")
    if node.tag == "msqrt":
        return children[1:] if part.find("*/mjx-surd/*") is not None else children
    if node.tag == "mroot":
        return children[-1:] + children[:1]
    if node.tag in _LIMITS and part.find("mjx-over") is not None:
        return children[1:] + children[:1]
    if node.tag in ("msubsup", "munderover"):
        return children[:1] + children[:0:-1]
    return children

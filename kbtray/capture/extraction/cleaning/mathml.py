"""This module translates MathML formulas into TeX."""

import re
import unicodedata

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

_LAYOUTS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{{{0}}}_{{{1}}}",
    "msup": "{{{0}}}^{{{1}}}",
    "msubsup": "{{{0}}}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "semantics": "{0}",
}
_ACCENTS = dict.fromkeys("¯‾―\u0304", "overline") | {"^": "hat", "→": "vec", "~": "tilde", "˙": "dot"}
_SYMBOLS = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&_$"}
    | {"\\": r"\backslash ", "′": r"\prime "}
    | dict.fromkeys("\u2061\u2062\u2063", "")
)


def mathml_to_tex(math: Element) -> str:
    """Return the author's own TeX if the formula carries it, and otherwise a translation of its layout."""
    for annotation in math.iter("annotation"):
        if "tex" in annotation.get("encoding", "").lower():
            return dom.raw_text(annotation)
    if source := math.get("alttext"):
        return str(source)
    translated: dict[Element, str] = {}
    for element in reversed(list(math.iter())):
        translated[element] = _translate(element, [translated.pop(child) for child in element])
    return translated[math]


def _translate(element: Element, parts: list[str]) -> str:
    if element.tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if element.tag in _LAYOUTS:
        return _LAYOUTS[element.tag].format(*parts, "", "", "")
    text = (element.text or "").strip().translate(_SYMBOLS)
    match element.tag:
        case "mtext" | "mi" if len(text) > 1:
            return rf"\text{{{text}}}"
        case "msqrt":
            return rf"\sqrt{{{' '.join(parts)}}}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
        case "mfenced":
            opening, closing = element.get("open", "("), element.get("close", ")")
            return str(opening.translate(_SYMBOLS) + ", ".join(parts) + closing.translate(_SYMBOLS))
    return text + " ".join(filter(None, parts))


def restore_mathml(drawing: Element) -> None:
    """Turn a formula that MathJax drew as SVG back into MathML.

    WeChat allows formulas in no other form. The drawing still names its nodes and characters.
    """
    for part in reversed(list(drawing.iterdescendants())):
        kind, code = part.get("data-mml-node", ""), part.get("data-c", "")
        if re.fullmatch(r"[0-9A-Fa-f]{2,5}", code):
            glyph = unicodedata.normalize("NFKC", chr(int(code, 16)))
            # A root sign is implied by its node, and a tall bracket is drawn from several pieces.
            dom.become(part, "glyph", "" if re.match("[√\u239b-\u23b3]", glyph) else glyph)
        elif kind in ("mi", "mn", "mo", "mtext"):
            text = "".join(dom.raw_text(part).split())
            dom.become(part, kind, text, transform=part.get("transform", ""))
        elif kind in _LAYOUTS or kind in ("msqrt", "mtable", "mtr"):
            part.tag = kind
            if kind in ("msubsup", "munderover"):
                part[1:] = sorted(part[1:], key=_height)
    drawing.tag = "math"


def _height(part: Element) -> float:
    """Return how far a part is shifted upwards, which tells a subscript from a superscript."""
    shift = re.search(r"translate\([^,]*, ?(-?\d+)", part.get("transform", ""))
    return float(shift[1]) if shift else 0

"""TeX for a MathML formula."""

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
_SYMBOLS = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&_$"}
    | {"\\": r"\backslash "}
    | dict.fromkeys("\u2061\u2062\u2063", "")
)


def mathml_to_tex(math: Element) -> str:
    """The author's own TeX where the formula carries it, and a translation of the layout otherwise."""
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
    return text + " ".join(parts)

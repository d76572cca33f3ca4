"""This module translates MathML formulas into TeX."""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.math.symbols import joined, token_to_tex
from kbtray.capture.extraction.dom import Element

TOKENS = ("mi", "mn", "mo", "ms", "mtext")

# Each accent has a command for one letter, and one for a longer base.
_OVER = {
    sign: commands
    for signs, commands in {
        "¯ˉ\u0304": ("bar", "overline"),
        "‾―–—−-_\u0305\u0332": ("overline", "overline"),
        "^ˆ\u0302": ("hat", "widehat"),
        "~˜∼\u0303": ("tilde", "widetilde"),
        "→\u20d7": ("vec", "overrightarrow"),
        "←\u20d6": ("overleftarrow", "overleftarrow"),
        "↔\u20e1": ("overleftrightarrow", "overleftrightarrow"),
        "˙.\u0307": ("dot", "dot"),
        "¨\u0308": ("ddot", "ddot"),
        "\u20db": ("dddot", "dddot"),
        "ˇ\u030c": ("check", "check"),
        "˘\u0306": ("breve", "breve"),
        "´ˊ\u0301": ("acute", "acute"),
        "`ˋ\u0300": ("grave", "grave"),
        "⏞︷": ("overbrace", "overbrace"),
    }.items()
    for sign in signs
}
_UNDER = dict.fromkeys("¯‾―–—−-_\u0305\u0332", "underline") | dict.fromkeys("⏟︸", "underbrace")
_ENCLOSURES = {
    **{"top": "overline", "bottom": "underline", "radical": "sqrt", "box": "boxed", "circle": "boxed"},
    **{"roundedbox": "boxed", "updiagonalstrike": "cancel", "horizontalstrike": "cancel"},
    **{"downdiagonalstrike": "bcancel", "longdiv": "overline", "actuarial": "overline"},
}
_MATRICES = {("(", ")"): "pmatrix", ("[", "]"): "bmatrix", ("|", "|"): "vmatrix", (r"\{", ""): "cases"}
_TAKES_LIMITS = re.compile(
    r"\\(?:sum|prod|coprod|big[a-z]+|lim\w*|max|min|sup|inf|det|gcd|Pr|(?:over|under)brace\{.*\})", re.DOTALL
)
_ATOM = re.compile(r"[^\\]|[\d.]+|\\[a-zA-Z]+(?:\{[^{}]*\})?|\\.|.*[)\]|]|.*\\(?:\}|rangle)", re.DOTALL)
_LETTER = re.compile(r"[^\\]|\\[a-zA-Z]+(?:\{.\})?")
_FENCE = re.compile(r"[()\[\]|]|\\[{}|]|\\[lr](?:angle|floor|ceil)")
_TALL = re.compile(r"\\(?:frac|begin|sum|int|prod|genfrac)")
_NO_LINE = re.compile(r"0*\.?0+[a-z%]*")
_STACK = r"\genfrac{}{}{0pt}{}"
_MATRIX = (r"\begin{matrix}", r"\end{matrix}")


def mathml_to_tex(math: Element) -> str:
    """Return the author's own TeX if the formula carries it, and otherwise a translation of its layout."""
    for annotation in math.iter("annotation"):
        if "tex" in re.split(r"\W|la", annotation.get("encoding", "").lower()):
            return dom.raw_text(annotation)
    source = str(math.get("data-latex") or math.get("alttext") or "")
    # Some publishers put a spoken description there, or the name of a picture.
    if source and ("\\" in source or not re.search(r"[A-Za-z]{4}", source)):
        return source
    translated: dict[Element, str] = {}
    for element in reversed(list(math.iter())):
        translated[element] = _translate(element, [translated.pop(child) for child in element])
    return translated[math] or source


def _translate(element: Element, parts: list[str]) -> str:
    """Return the TeX for an element, given that of its children."""
    first, second, third = (*parts, "", "", "")[:3]
    match kind := _kind(element):
        case _ if kind in TOKENS:
            return token_to_tex(kind, dom.raw_text(element), _variant(element))
        case "mfrac":
            has_line = not _NO_LINE.fullmatch(element.get("linethickness", "").strip())
            return (r"\frac" if has_line else _STACK) + f"{{{first}}}{{{second}}}"
        case "msqrt":
            return rf"\sqrt{{{_row(parts)}}}"
        case "mroot":
            return rf"\sqrt[{second}]{{{first}}}" if second else rf"\sqrt{{{first}}}"
        case "msub" | "msubsup":
            return _base(first) + _scripts(second, third)
        case "msup":
            return _base(first) + _scripts("", second)
        case "munder" | "mover" | "munderover":
            return _stacked(element, first, *(("", second) if kind == "mover" else (second, third)))
        case "mmultiscripts":
            return _multiscripts(element, parts)
        case "menclose":
            commands = filter(None, map(_ENCLOSURES.get, element.get("notation", "longdiv").split()))
            return f"\\{command}{{{_row(parts)}}}" if (command := next(commands, "")) else _row(parts)
        case "mfenced":
            return _fenced(element, parts)
        case "mtable":
            is_aligned = element.get("columnalign", "").startswith("right left")
            opening, closing = (r"\begin{aligned}", r"\end{aligned}") if is_aligned else _MATRIX
            return opening + r" \\ ".join(f"{{}}{row}" if row[:1] == "[" else row for row in parts) + closing
        case "mtr":
            return " & ".join(parts)
        case "mlabeledtr":
            return " & ".join(parts[1:]) + rf" \qquad {first}"
        case "mspace":
            return _row([_space(element.get("width", "")), *parts])
        case "mphantom":
            return rf"\phantom{{{_row(parts)}}}" if any(parts) else ""
        case "semantics" | "maction":
            return first
        case "annotation" | "annotation-xml":
            return ""
    return _row([token_to_tex("mn", (element.text or "").strip(), ""), *parts])


def _kind(element: Element) -> str:
    """Return an element's name without a prefix such as `mml:`."""
    return str(element.tag).rpartition(":")[2]


def _variant(token: Element) -> str:
    styled = next(token.iterancestors("mstyle"), None)
    return str(token.get("mathvariant") or ("" if styled is None else styled.get("mathvariant", "")))


def _row(parts: list[str]) -> str:
    """Join neighbours. Brackets around a stack or a table make one thing with it, such as a binomial coefficient."""
    parts = list(filter(None, parts))
    row: list[str] = []
    for position, part in enumerate(parts):
        row.append(part)
        if len(row) >= 3 and row[-3:][::2] == ["(", ")"] and row[-2].startswith(_STACK):
            row[-3:] = [r"\binom" + row[-2].removeprefix(_STACK)]
        elif len(row) >= 3 and (name := _MATRICES.get((row[-3], part))) and _is_matrix(row[-2]):
            row[-3:] = [_as_environment(row[-2], name)]
        elif position == len(parts) - 1 and row[-2:-1] == [r"\{"] and _is_matrix(part):
            row[-2:] = [_as_environment(part, "cases")]
    is_fenced = len(row) >= 3 and _FENCE.fullmatch(row[0]) and _FENCE.fullmatch(row[-1])
    if is_fenced and not any(map(_FENCE.fullmatch, row[1:-1])) and any(map(_TALL.match, row)):
        row = [r"\left", *row[:-1], r"\right", row[-1]]
    return joined(row)


def _is_matrix(tex: str) -> bool:
    return tex.startswith(_MATRIX[0]) and tex.endswith(_MATRIX[1]) and tex.count(_MATRIX[0]) == 1


def _as_environment(matrix: str, name: str) -> str:
    return rf"\begin{{{name}}}{matrix[len(_MATRIX[0]) : -len(_MATRIX[1])]}\end{{{name}}}"


def _base(tex: str) -> str:
    return tex if _ATOM.fullmatch(tex) else f"{{{tex}}}"


def _scripts(below: str, above: str) -> str:
    subscript = f"_{{{below}}}" if below else ""
    if above and not above.replace(r"\prime", ""):
        return "'" * above.count("prime") + subscript
    return subscript + (f"^{{{above}}}" if above else "")


def _stacked(element: Element, base: str, below: str, above: str) -> str:
    """Return the TeX for a base with an accent or a limit under it or over it."""
    if _TAKES_LIMITS.fullmatch(base) and not (_sign(element, -1) in _OVER and not (below and above)):
        return base + _scripts(below, above)
    if below:
        accent = _UNDER.get(_sign(element, 1))
        base = f"\\{accent}{{{base}}}" if accent else rf"\underset{{{below}}}{{{base}}}"
    if above and (accents := _OVER.get(_sign(element, -1))):
        return f"\\{accents[0 if _LETTER.fullmatch(base) else 1]}{{{base}}}"
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def _sign(element: Element, position: int) -> str:
    return dom.raw_text(element[position]).strip() if len(element) > 1 else ""


def _multiscripts(element: Element, parts: list[str]) -> str:
    kinds = [_kind(child) for child in element]
    middle = kinds.index("mprescripts") if "mprescripts" in kinds else len(parts)
    after, before = (
        [_scripts(below, above) for below, above in zip(scripts[::2], [*scripts[1::2], ""], strict=False)]
        for scripts in (parts[1:middle], parts[middle + 1 :])
    )
    return "".join(f"{{}}{pair}" for pair in before) + _base("".join(parts[:1])) + "{}".join(after)


def _fenced(element: Element, parts: list[str]) -> str:
    separators = "".join(element.get("separators", ",").split())
    signs = [element.get("open", "(")]
    signs += [separators[min(count, len(separators) - 1) :][:1] for count in range(len(parts) - 1)]
    row = [each for sign, part in zip(signs, parts or [""], strict=True) for each in (_operator(sign), part)]
    return _row([*row, _operator(element.get("close", ")"))])


def _operator(sign: str) -> str:
    return token_to_tex("mo", sign, "")


def _space(width: str) -> str:
    ems = re.fullmatch(r"(\d*\.?\d+)em", width)
    return "" if not ems or not float(ems[1]) else r"\quad" if float(ems[1]) >= 1 else r"\,"

"""This module translates Office's equations (OMML) into MathML, which the conversion to Markdown makes TeX of."""

import re
from html import escape

from kbtray.capture.files.readers.packages import Element, attribute, is_on

# Each of these is one MathML element, whose arguments are the named children in this order.
_LAYOUTS = {
    "sSub": ("msub", "e", "sub"),
    "sSup": ("msup", "e", "sup"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}
_STYLES = {"p": "normal", "b": "bold", "bi": "bold-italic"}
_NUMBER = r"\d+(?:\.\d+)?"
_TOKEN = re.compile(rf"{_NUMBER}|[\u3400-\u9fff]+|[^ \u200b]")
_UPRIGHT_TOKEN = re.compile(rf"[A-Za-z]+|{_TOKEN.pattern}")
_NEXT_CELL = "<mo>&amp;</mo>"


def to_mathml(equation: Element) -> str:
    """Return `<math>` for an `oMath`, or one for each equation of an `oMathPara`."""
    if equation.tag == "oMath":
        return f"<math>{_row(equation)}</math>"
    return "".join(f'<math display="block">{_row(each)}</math>' for each in equation.iter("oMath"))


def _content(parent: Element | None) -> str:
    return "" if parent is None else "".join(map(_translate, parent))


def _row(parent: Element | None) -> str:
    return f"<mrow>{_content(parent)}</mrow>"


def _translate(element: Element) -> str:
    def row(name: str) -> str:
        return _row(element.find(name))

    def setting(name: str, default: str = "") -> str:
        return attribute(element.find(f"{element.tag}Pr/{name}"), default=default)

    match element.tag:
        case "r":
            return _run(element)
        case tag if tag in _LAYOUTS:
            layout, *arguments = _LAYOUTS[tag]
            return f"<{layout}>{''.join(map(row, arguments))}</{layout}>"
        case "f" if setting("type") == "lin":
            return f"{_grouped(element.find('num'))}<mo>/</mo>{_grouped(element.find('den'))}"
        case "f":
            thickness = ' linethickness="0"' if setting("type") == "noBar" else ""
            return f"<mfrac{thickness}>{row('num')}{row('den')}</mfrac>"
        case "rad":
            has_degree = _content(element.find("deg")) and not is_on(element.find("radPr/degHide"))
            return f"<mroot>{row('e')}{row('deg')}</mroot>" if has_degree else f"<msqrt>{row('e')}</msqrt>"
        case "sPre":
            return f"<msubsup><mrow></mrow>{row('sub')}{row('sup')}</msubsup>{row('e')}"
        case "nary":
            limits = [name for name in ("sub", "sup") if _content(element.find(name))]
            sign, layout = _sign(setting("chr") or "∫"), f"m{''.join(limits)}"
            return (f"<{layout}>{sign}{''.join(map(row, limits))}</{layout}>" if limits else sign) + row("e")
        case "d":
            inside = _sign(setting("sepChr", "|")).join(map(_content, element.iterchildren("e")))
            return _fenced(setting("begChr", "("), inside, setting("endChr", ")"))
        case "func":
            return f"{_content(element.find('fName'))}<mo>\u2061</mo>{row('e')}"
        case "acc":
            accent = _sign(setting("chr") or "\N{COMBINING CIRCUMFLEX ACCENT}")
            return f'<mover accent="true">{row("e")}{accent}</mover>'
        case "bar" | "groupChr":
            layout = "mover" if setting("pos") == "top" else "munder"
            sign = setting("chr", "⏟") if element.tag == "groupChr" else "¯" if layout == "mover" else "_"
            if element.tag == "groupChr" and "←" <= sign <= "⇿":  # The text is the label of an arrow.
                layout = "munder" if layout == "mover" else "mover"
                return f"<{layout}>{_sign(sign)}{row('e')}</{layout}>"
            return f"<{layout}>{row('e')}{_sign(sign)}</{layout}>"
        case "borderBox":
            is_struck = any(
                is_on(each) for each in element.xpath("borderBoxPr/*[starts-with(name(),'strike')]")
            )
            return f'<menclose notation="{"updiagonalstrike" if is_struck else "box"}">{row("e")}</menclose>'
        case "phant" if setting("show") in ("0", "off", "false"):
            return f"<mphantom>{row('e')}</mphantom>"
        case "m":
            return _table(
                [list(map(_content, line.iterchildren("e"))) for line in element.iterchildren("mr")]
            )
        case "eqArr":  # An ampersand marks where its lines are aligned.
            return _table([_content(line).split(_NEXT_CELL) for line in element.iterchildren("e")])
        case tag if tag in ("del", "moveFrom") or tag.endswith("Pr"):
            return ""
    return _content(element)


def _run(run: Element) -> str:
    text = "".join(each.text or "" for each in run.iterfind(".//t") if each.getparent().tag != "del")
    if run.getparent().tag != "sup":  # Word raises a prime by itself, as TeX does an apostrophe.
        text = text.replace("′", "'").replace("″", "''")
    if is_on(run.find("rPr/nor")):
        return f"<mtext>{escape(text).replace(' ', '&nbsp;')}</mtext>"
    script, style = attribute(run.find("rPr/scr"), default="roman"), attribute(run.find("rPr/sty"))
    variant = _STYLES.get(style, "") if script == "roman" else script
    is_name = style == "p" or next(run.iterancestors("fName"), None) is not None
    return "".join(_token(each, variant) for each in (_UPRIGHT_TOKEN if is_name else _TOKEN).findall(text))


def _token(text: str, variant: str) -> str:
    if text[0].isdecimal():
        return f"<mn>{text}</mn>"
    if text.isspace():
        return '<mspace width="0.3em"></mspace>'
    if not text.isalpha():
        return _sign(text)
    if "\u3400" <= text[0] <= "\u9fff":
        return f"<mtext>{text}</mtext>"
    return f'<mi mathvariant="{escape(variant)}">{text}</mi>' if variant else f"<mi>{text}</mi>"


def _sign(sign: str) -> str:
    return f"<mo>{escape(sign)}</mo>" if sign else ""


def _fenced(opening: str, inside: str, closing: str) -> str:
    return f"<mrow>{_sign(opening)}{inside}{_sign(closing)}</mrow>"


def _grouped(side: Element | None) -> str:
    """Return one side of a fraction that is written on a line, in brackets if it would otherwise fall apart."""
    has_sign = side is not None and any("<mo>" in _run(run) for run in side.iterchildren("r"))
    return _fenced("(", _content(side), ")") if has_sign else _row(side)


def _table(lines: list[list[str]]) -> str:
    rows = ("".join(f"<mtd>{cell}</mtd>" for cell in cells) for cells in lines)
    return f"<mtable>{''.join(f'<mtr>{row}</mtr>' for row in rows)}</mtable>"

"""This module is the child process that typesets formulas with ziamath and colours code with Pygments."""

import re
from queue import Empty
from typing import Any
from xml.etree import ElementTree

from pygments.lexers import get_lexer_by_name
from pygments.token import Token
from pygments.util import ClassNotFound
from ziamath.config import config
from ziamath.drawable import Glyph
from ziamath.mathfont import MathFont
from ziamath.tex import tex2mml
from ziamath.zmath import Math

from kbtray.processes import parent
from kbtray.ui.reader.typesetter import EM, Colouring, FormulaDrawing, TypesetRequest

_IDLE_SECONDS = 45
_MOST_TEX = 10_000
_WIDE_GLYPH = "\N{BLACK LARGE SQUARE}"
# The first of these that a token belongs to gives its colour.
_TOKEN_COLOURS = [
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment, "comment"),
    (Token.Keyword.Type, "type"),
    (Token.Keyword.Constant, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Literal.String, "string"),
    (Token.Literal.Number, "number"),
    (Token.Name.Function, "function"),
    (Token.Name.Decorator, "function"),
    (Token.Name.Class, "type"),
    (Token.Name.Variable, "type"),
    (Token.Name.Builtin, "number"),
    (Token.Name.Constant, "number"),
    (Token.Name.Attribute, "number"),
    (Token.Name.Tag, "function"),
    (Token.Generic.Inserted, "string"),
    (Token.Generic.Deleted, "keyword"),
    (Token.Generic.Heading, "number"),
    (Token.Generic.Subheading, "function"),
    (Token.Generic.Prompt, "comment"),
]
# These rewrite what is common on the web, and what the libraries would refuse or set wrongly.
_TEX_REPAIRS = [
    (r"\\(?:label|vphantom)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b", ""),
    (r"\\tag\*?\s*\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
    (r"\\(?:begin|end)\{equation\*?\}", ""),
    (r"\\(begin|end)\{(?:align|eqnarray|split)\*?\}", r"\\\1{aligned}"),
    (r"\\(begin|end)\{(?:alignat|alignedat)\*?\}(?:\{\d\})?", r"\\\1{aligned}"),
    (r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}", r"\\\1{matrix}"),
    (r"\\\\\s*\[[-\d.]+\w\w\]", r"\\\\"),
    (r"(\\[Bb]igg?[lr]?|\\left|\\right)\s*(?:<|\\langle\b)", r"\1⟨"),
    (r"(\\[Bb]igg?[lr]?|\\left|\\right)\s*(?:>|\\rangle\b)", r"\1⟩"),
    (r"\\[Bb]igg?[lrm]?\s*(?=\\)", ""),
    (r"\\bm\b", r"\\boldsymbol"),
]


def serve() -> bool:
    """Answer each request, with False if it cannot be met. Return True once none has come for a while."""
    config.svg2 = False  # Qt reads only the simpler SVG Tiny.
    config.precision = 2
    _leave_missing_glyphs_to_qt()
    parent.send(None)
    while True:
        try:
            request: TypesetRequest = parent.receive(TypesetRequest, _IDLE_SECONDS)
        except Empty:
            return True
        answer = _colouring(request) if request.language else _drawing(request)
        parent.send(answer or False)


def _colouring(request: TypesetRequest) -> Colouring:
    try:
        lexer = get_lexer_by_name(request.language, stripnl=False, startinline=True)
    except ClassNotFound:
        return []
    stretches, start = [], 0
    for token, text in lexer.get_tokens(request.text):
        if colour := next((colour for group, colour in _TOKEN_COLOURS if token in group), ""):
            stretches.append((start, start + len(text), colour))
        start += len(text)
    return stretches


def _drawing(request: TypesetRequest) -> FormulaDrawing | None:
    if len(tex := request.text) > _MOST_TEX:
        return None
    for pattern, replacement in _TEX_REPAIRS:
        tex = re.sub(pattern, replacement, tex)
    try:
        mathml = tex2mml(tex, inline=not request.is_display)
        if re.search(r">\\[A-Za-z]", mathml):  # An unknown command would be set as if it were a word.
            return None
        mathml = re.sub(r'rowspacing="[^"]*"', 'rowspacing="0.5em"', mathml)
        svg: str = Math(mathml, size=EM).svg()
    except Exception:  # The libraries raise errors of every kind for TeX that they do not understand.
        return None
    return FormulaDrawing(svg.replace('"black"', '"currentColor"').encode())


def _leave_missing_glyphs_to_qt() -> None:
    """Make ziamath leave room for each character that its font lacks, and write it as text for Qt to draw.

    WORKAROUND: ziamath has no fallback font, so it sets Chinese as question marks.
    """
    find_glyph, draw_glyph = MathFont.findglyph, Glyph.draw
    missing = set()

    def find(font: Any, character: str, variant: Any) -> Any:
        if font.glyphindex(character) or character.isspace():
            return find_glyph(font, character, variant)
        missing.add(character)
        return font.glyph(_WIDE_GLYPH)

    def draw(glyph: Any, x: float, y: float, svg: ElementTree.Element) -> Any:
        if glyph.char not in missing:
            return draw_glyph(glyph, x, y, svg)
        place = {"x": str(x), "y": str(y), "font-size": str(glyph.size * 0.9), "fill": "currentColor"}
        ElementTree.SubElement(svg, "text", place).text = glyph.char
        return x + glyph.size, y

    MathFont.findglyph, Glyph.draw = find, draw  # type: ignore[method-assign, assignment]

"""This module reduces each formula, however many times the page renders it, to one `<tex>source</tex>`."""

import re
from urllib.parse import unquote, unquote_plus

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.math.delimited import TEX_SIGNS, become_formula, whole_formula
from kbtray.capture.extraction.cleaning.math.katex import katex_to_mathml
from kbtray.capture.extraction.cleaning.math.mathjax import html_to_mathml, svg_to_mathml
from kbtray.capture.extraction.cleaning.math.mathml import mathml_to_tex
from kbtray.capture.extraction.dom import Element

_WRAPPER = re.compile(
    r"(?:^|\s)(?:katex|katex-display|katex--inline|katex--display|mwe-math-element|MathJax(?:_\w+)?|mjx-chtml)(?:\s|$)"
)
_SOURCE_ATTRIBUTES = ("data-formula", "data-tex", "data-latex", "data-math")
_IMAGE_SERVICE = re.compile(
    r"(?:/equation\?tex=|latex\.php\?latex=|/math\?formula=|cht=tx&chl=)(?P<field>[^&]+)"
    r"|(?:(?:codecogs\.com|latex\.csdn\.net)/[\w.]+|m(?:ime|ath)tex(?:\.cgi)?)\?(?P<query>.+)",
    re.DOTALL,
)
_FORMULA_IMAGE = re.compile(r"(?:^|[\s_-])(?:latex|tex|math|mathcode|equation|formula)(?:$|[\s_-])", re.I)
_TEX_MARKUP = re.compile(r"\\[a-zA-Z]{2}|[_^]\{|\w\^\w.*=|=.*\w\^\w")
_TEX_HOLDERS = {"math", "katex", "latex", "math-inline", "math-display", "katex-eq", "wp-katex-eq", "mathjax"}
_LONGEST_ALT = 4000


def normalise_formulas(inventory: Inventory) -> None:
    """Replace every formula with <tex>. Call this before scripts and hidden elements go, as they hold the sources.

    The author's own TeX is the best source, then MathML, and last the drawing. Each replaces the whole formula, and
    with it the sources that come later.
    """
    root = inventory.root
    for script in list(root.iter("script")):
        if script.get("type", "").startswith("math/"):
            _from_script(script)
    for element in inventory.having(*_SOURCE_ATTRIBUTES):
        _from_attribute(element)
    for element in inventory.having("data-mathml"):
        if markup := element.get("data-mathml"):
            _from_mathml(element, _parse_mathml(markup))
    for math in list(root.iter("math", "mml:math", "m:math")):
        _from_mathml(math, math)
    _from_drawings(inventory)
    for image in list(root.iter("img")):
        _from_image(image)
    for holder in [*inventory.named("math", "katex", "latex"), *root.iter("d-math")]:
        if holder.tag in ("span", "div", "d-math") and not len(holder):
            _from_holder(holder)


def _from_attribute(element: Element) -> None:
    source = next(filter(None, map(element.get, _SOURCE_ATTRIBUTES)), "")
    is_part = element.tag == "math" or dom.has_ancestor(element, "math", "mjx-container", "svg")
    if source and source not in ("true", "false") and not is_part:
        is_block = element.tag in dom.BLOCK_TAGS or element.get("display") == "true"
        become_formula(element, source, is_block or source.rstrip().endswith("\\\\"))


def _from_mathml(element: Element, math: Element) -> None:
    wrapper = _outermost_wrapper(element)
    is_displayed = math.get("display") == "block" or math.get("mode") == "display" or _is_displayed(wrapper)
    become_formula(wrapper, mathml_to_tex(math), is_displayed)


def _parse_mathml(markup: str) -> Element:
    body = dom.parse(markup).find("body")
    return next(body.iter("math"), body)


def _from_drawings(inventory: Inventory) -> None:
    tops = (each for each in inventory.having("data-mml-node") if each.get("data-mml-node") == "math")
    for top in filter(inventory.holds, tops):
        if (svg := next(top.iterancestors("svg"), None)) is not None:
            _from_mathml(svg, svg_to_mathml(top))
    for top in list(inventory.root.iter("mjx-math")):
        _from_mathml(top, html_to_mathml(top))
    for part in filter(inventory.holds, inventory.named("katex-mathml", "katex-html")):
        wrapper = _outermost_wrapper(part)
        if part.tag != "span" or wrapper is part:
            continue
        if "katex-html" in part.get("class", ""):
            _from_mathml(part, katex_to_mathml(part))
        elif dom.length_of(part):
            become_formula(wrapper, _source_after_glyphs(dom.raw_text(part)), _is_displayed(wrapper))


def _from_holder(holder: Element) -> None:
    """Replace an element that holds TeX for a script to typeset, with delimiters or without."""
    names, text = holder.get("class", "").lower().split(), holder.text or ""
    is_marked = holder.tag == "d-math" or ("math" in names and not {"inline", "display"}.isdisjoint(names))
    if whole := whole_formula(text):
        become_formula(holder, *whole)
    elif text.strip() and (is_marked or (not _TEX_HOLDERS.isdisjoint(names) and _is_tex(text))):
        become_formula(holder, text, holder.tag == "div" or _is_displayed(holder) or "block" in holder.attrib)


def _is_tex(text: str) -> bool:
    """Tell whether a text is a formula in TeX, rather than a sentence or a Windows path."""
    if whole_formula(text):
        return True
    return (
        bool(_TEX_MARKUP.search(text))
        and not _is_prose(text)
        and not re.search(r"[:$]\\|^\\\\|\.\w{3}$", text)
    )


def _is_prose(text: str) -> bool:
    outside_commands = re.sub(r"\\[a-zA-Z]+(?:\{[^{}]*\})?|\{[^{}]*\}", " ", text)
    words = len(re.findall(r"[A-Za-z]{4,}|[\u4e00-\u9fff]{2}", outside_commands))
    return words > 2 or (words > 0 and not re.search(r"[\\=^+<>]", text))


def _is_rendering(element: Element) -> bool:
    return element.tag == "mjx-container" or bool(_WRAPPER.search(element.get("class", "")))


def _is_displayed(wrapper: Element) -> bool:
    return "display" in wrapper.get("class", "").lower() or wrapper.get("display") == "true"


def _outermost_wrapper(element: Element) -> Element:
    wrappers = list(filter(_is_rendering, element.iterancestors("span", "div", "mjx-container")))
    return wrappers[-1] if wrappers else element


def _from_script(script: Element) -> None:
    """Replace a formula that MathJax keeps in a <script>, and drop the renderings that stand before it."""
    while (rendering := script.getprevious()) is not None and _is_rendering(rendering):
        if (rendering.tail or "").strip():
            break
        dom.remove(rendering)
    source = script.text or ""
    if "mml" in script.get("type"):
        source = mathml_to_tex(_parse_mathml(source))
    become_formula(script, source, "display" in script.get("type"))


def _source_after_glyphs(text: str) -> str:
    """Return the TeX at the end of a flattened KaTeX formula.

    WORKAROUND: CSDN strips KaTeX's MathML down to its text, which is the glyphs followed by the TeX source.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1:
        return lines[-1]
    words = text.split()
    for start in range(1, len(words)):
        if len(words[start]) > 1 and (words[start][0] == words[0][0] or TEX_SIGNS.search(words[start])):
            return " ".join(words[start:])
    return " ".join(words[len(words) // 2 :])


def _from_image(image: Element) -> None:
    address = image.get("data-src") or image.get("src", "")
    if "?" in address and (match := _IMAGE_SERVICE.search(address)):
        source = unquote_plus(match["field"]) if match["field"] else unquote(match["query"])
        source = source.replace("&space;", " ").replace("&plus;", "+")
    else:
        source = image.get("alt", "")[:_LONGEST_ALT]
        is_marked = image.get("eeimg") or _FORMULA_IMAGE.search(image.get("class", ""))
        if not (_is_tex(source) or (is_marked and not _is_prose(source))):
            return
    source = re.sub(r"<br ?/?>", " ", source)
    if source.strip():
        become_formula(image, source, source.rstrip().endswith("\\\\"))

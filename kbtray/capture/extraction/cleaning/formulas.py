"""This module reduces each formula, however many times the page renders it, to one `<tex>source</tex>`.

lxml keeps a text either as an element's `text` or as the `tail` after it. Here `owner` is that element, and `side`
is the name of the attribute.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from urllib.parse import unquote, unquote_plus

from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.mathml import mathml_to_tex, restore_mathml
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
_DELIMITED = re.compile(
    r"\$\$(?P<dollars>[^$]{1,4000})\$\$"
    r"|\\\[(?P<brackets>(?:(?!\\[\[\]]).|(?<=\\)\\\[){1,4000})\\\]"
    r"|\[tex\](?P<tag>(?:(?!\[/?tex\]).){1,4000})\[/tex\]"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}"
    r"(?:(?!\\begin\{(?P=name)\}).){1,4000}?\\end\{(?P=name)\})"
    r"|\\\((?P<parentheses>(?:(?!\\[()]).){1,2000})\\\)"
    r"|\[(?:itex|math)\](?P<inline_tag>(?:(?!\[/?(?:itex|math)\]).){1,2000})\[/(?:itex|math)\]"
    r"|(?<!#)##(?P<hashes>[^#\s][^#]{0,1000})##"
    r"|(?<![\\$])\$(?P<dollar>[^\s$](?:[^$]{0,1000}[^\s$\\])?)\$(?!\d)",
    re.DOTALL | re.IGNORECASE,
)
_DELIMITER = re.compile(r"[$\\]|\[/|##")
_OPENER = re.compile(r"\$\$|\\\[|\[tex\]|\\begin\{(?:equation|align|gather|multline|eqnarray)")
_MOST_LINES = 30
_DISPLAYED = ("dollars", "brackets", "tag", "environment")
_TEX_SIGNS = re.compile(r"\\[a-zA-Z]{2}|[_^]\{|\w\^\w|^\$[a-zA-Z](?:_\w)?\$$")
_LONE_VARIABLE = re.compile(r"\$[a-zA-Z](?:_\w)?\$")
_LITERAL = ("pre", "code", "script", "style", "tex", "textarea", "kbd", "tt")


def normalise_formulas(inventory: Inventory) -> None:
    """Replace every formula with <tex>. Call this before scripts and hidden elements go, as they hold the sources."""
    root = inventory.root
    for top in inventory.having("data-mml-node"):
        if (
            top.get("data-mml-node") == "math"
            and (drawing := next(top.iterancestors("svg"), None)) is not None
        ):
            restore_mathml(drawing)
    for script in list(root.iter("script")):
        if script.get("type", "").startswith("math/"):
            _from_script(script)
    for element in inventory.having(*_SOURCE_ATTRIBUTES):
        source = next(filter(None, map(element.get, _SOURCE_ATTRIBUTES)), "")
        if source and source not in ("true", "false") and not dom.has_ancestor(element, "math"):
            is_block = element.tag in dom.BLOCK_TAGS or element.get("display") == "true"
            _become_formula(element, source, is_block or source.rstrip().endswith("\\\\"))
    for math in list(root.iter("math")):
        wrapper = _outermost_wrapper(math)
        _become_formula(
            wrapper, mathml_to_tex(math), math.get("display") == "block" or _is_displayed(wrapper)
        )
    for flattened in inventory.named("katex-mathml"):
        if flattened.tag == "span" and not dom.has_descendant(flattened, "math", "tex"):
            wrapper = _outermost_wrapper(flattened)
            _become_formula(wrapper, _source_after_glyphs(dom.raw_text(flattened)), _is_displayed(wrapper))
    for image in list(root.iter("img")):
        _from_image(image)
    for holder in inventory.named("math"):
        is_plain = holder.tag in ("span", "div") and not len(holder)
        if is_plain and (match := _DELIMITED.fullmatch((holder.text or "").strip())):
            _become_formula(holder, *_delimited_source(match))


def typeset_text(root: Element) -> None:
    """Replace the formulas that stand in the text between delimiters such as `$`."""
    if not _may_hold_tex(dom.raw_text(root)):
        return
    _join_broken_formulas(root)
    found = [
        (owner, side, list(_DELIMITED.finditer(text))) for owner, side, text in _texts_with_delimiters(root)
    ]
    # On a page that plainly uses TeX, $a+b$ is a formula too. Elsewhere it may be money or a shell variable.
    uses_tex = sum(bool(_TEX_SIGNS.search(match[0])) for _, _, matches in found for match in matches) > 1
    for owner, side, matches in found:
        if formulas := [match for match in matches if uses_tex or _TEX_SIGNS.search(match[0])]:
            _from_text(owner, side, formulas)


def _may_hold_tex(text: str) -> bool:
    if not any(sign in text for sign in ("$", "\\(", "\\[", "\\begin", "[/", "##")):
        return False
    return "\\" in text or "^" in text or "_{" in text or bool(_LONE_VARIABLE.search(text))


def _become_formula(element: Element, source: str, displayed: bool) -> None:
    source = source.strip().removesuffix("\\\\").strip()
    if match := _DELIMITED.fullmatch(source):
        source = _delimited_source(match)[0]
    if source.startswith("{\\displaystyle") and source.endswith("}"):
        source = source.removeprefix("{\\displaystyle")[:-1]
    # The source goes on one line, where a TeX comment would swallow all that follows it.
    source = " ".join(re.sub(r"(?<!\\)%.*\n", " ", source).split())
    dom.become(element, "tex", source, display="block" if displayed else "")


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
        source = mathml_to_tex(dom.parse(source).find("body"))
    _become_formula(script, source, "display" in script.get("type"))


def _source_after_glyphs(text: str) -> str:
    """Return the TeX at the end of a flattened KaTeX formula.

    WORKAROUND: CSDN strips KaTeX's MathML down to its text, which is the glyphs followed by the TeX source.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1:
        return lines[-1]
    words = text.split()
    for start in range(1, len(words)):
        if len(words[start]) > 1 and (words[start][0] == words[0][0] or _TEX_SIGNS.search(words[start])):
            return " ".join(words[start:])
    return " ".join(words[len(words) // 2 :])


def _from_image(image: Element) -> None:
    address = image.get("data-src") or image.get("src", "")
    if "?" in address and (match := _IMAGE_SERVICE.search(address)):
        source = unquote_plus(match["field"]) if match["field"] else unquote(match["query"])
        source = source.replace("&space;", " ").replace("&plus;", "+")
    elif _FORMULA_IMAGE.search(image.get("class", "")) or image.get("eeimg"):
        source = image.get("alt", "")
    else:
        return
    source = re.sub(r"<br ?/?>", " ", source)
    if source.strip():
        _become_formula(image, source, source.rstrip().endswith("\\\\"))


def _delimited_source(match: re.Match[str]) -> tuple[str, bool]:
    """Return the TeX between a match's delimiters, and whether it is displayed on a line of its own."""
    kind = match.lastgroup or ""
    # Forums use [tex] for inline formulas as well as displayed ones.
    is_in_sentence = kind == "tag" and match[0] != match.string.strip()
    return match[kind], kind in _DISPLAYED and not is_in_sentence


def _join_broken_formulas(root: Element) -> None:
    """Rejoin displayed formulas whose newlines an editor has turned into <br>."""
    for owner, side, text in list(_texts_with_delimiters(root)):
        if not _OPENER.search(_DELIMITED.sub("", text)) or getattr(owner, side) != text:
            continue
        following = owner.iterchildren() if side == "text" else owner.itersiblings()
        breaks = list(takewhile(lambda sibling: sibling.tag == "br", islice(following, _MOST_LINES)))
        for count, line_break in enumerate(breaks, 1):
            text += f"\n{line_break.tail or ''}"
            if not _OPENER.search(_DELIMITED.sub("", text)):
                if _TEX_SIGNS.search(text):
                    setattr(owner, side, text)
                    for joined in breaks[:count]:
                        joined.tail = None
                        dom.remove(joined)
                break


def _texts_with_delimiters(root: Element) -> Iterator[tuple[Element, str, str]]:
    """Yield the owner, side and content of each text outside code that may hold a formula."""
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        side = "text" if event == "start" else "tail"
        if event == "start" and element.tag in _LITERAL:
            walk.skip_subtree()
        elif _DELIMITER.search(text := getattr(element, side) or ""):
            yield element, side, text


def _from_text(owner: Element, side: str, matches: list[re.Match[str]]) -> None:
    """Replace the formulas in a text, which a script would have typeset in a browser."""
    text = matches[0].string
    setattr(owner, side, text[: matches[0].start()])
    ends = [*(match.start() for match in matches[1:]), len(text)]
    previous = owner if side == "tail" else None
    for match, end in zip(matches, ends, strict=True):
        formula = dom.make("tex")
        _become_formula(formula, *_delimited_source(match))
        formula.tail = text[match.end() : end]
        if previous is None:
            owner.insert(0, formula)
        else:
            previous.addnext(formula)
        previous = formula

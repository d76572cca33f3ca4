"""This module finds the TeX that stands in a text between delimiters such as `$`, and makes <tex> elements.

`owner` and `side` say where a text is, as in `texts.py`.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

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
TEX_SIGNS = re.compile(r"\\[a-zA-Z]{2}|[_^]\{|\w\^\w|^\$[a-zA-Z](?:_\w)?\$$")
_LONE_VARIABLE = re.compile(r"\$[a-zA-Z](?:_\w)?\$")
_LITERAL = ("pre", "code", "script", "style", "tex", "textarea", "kbd", "tt")


def typeset_text(root: Element) -> None:
    """Replace the formulas that stand in the text between delimiters such as `$`."""
    if not _may_hold_tex(dom.raw_text(root)):
        return
    _join_broken_formulas(root)
    found = [
        (owner, side, list(_DELIMITED.finditer(text))) for owner, side, text in _texts_with_delimiters(root)
    ]
    # On a page that plainly uses TeX, $a+b$ is a formula too. Elsewhere it may be money or a shell variable.
    uses_tex = sum(bool(TEX_SIGNS.search(match[0])) for _, _, matches in found for match in matches) > 1
    for owner, side, matches in found:
        if formulas := [match for match in matches if uses_tex or TEX_SIGNS.search(match[0])]:
            _from_text(owner, side, formulas)


def _may_hold_tex(text: str) -> bool:
    if not any(sign in text for sign in ("$", "\\(", "\\[", "\\begin", "[/", "##")):
        return False
    return "\\" in text or "^" in text or "_{" in text or bool(_LONE_VARIABLE.search(text))


def become_formula(element: Element, source: str, displayed: bool) -> None:
    """Turn an element into a <tex> with this source, less any delimiters."""
    source = source.strip().removesuffix("\\\\").strip()
    if whole := whole_formula(source):
        source, displayed = whole[0], displayed or whole[1]
    if source.startswith("{\\displaystyle") and source.endswith("}"):
        source = source.removeprefix("{\\displaystyle")[:-1]
    # The source goes on one line, where a TeX comment would swallow all that follows it.
    source = " ".join(re.sub(r"(?<!\\)%.*\n", " ", source).split())
    dom.become(element, "tex", source, display="block" if displayed else "")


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
                if TEX_SIGNS.search(text):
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
        become_formula(formula, *_delimited_source(match))
        formula.tail = text[match.end() : end]
        if previous is None:
            owner.insert(0, formula)
        else:
            previous.addnext(formula)
        previous = formula


def whole_formula(text: str) -> tuple[str, bool] | None:
    """Return the source of a text that is one delimited formula, and whether it is displayed."""
    match = _DELIMITED.fullmatch(text.strip())
    return _delimited_source(match) if match else None

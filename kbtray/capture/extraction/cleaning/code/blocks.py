"""This module finds the blocks of code on a page, whether or not they are marked up as <pre>."""

import re
from itertools import islice

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.code.gutters import drop_gutter_beside, drop_number_columns
from kbtray.capture.extraction.cleaning.code.labels import take_labels
from kbtray.capture.extraction.cleaning.code.languages import is_language, language_of
from kbtray.capture.extraction.cleaning.code.lines import drop_layout_space, source_of
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.texts import has_more_children
from kbtray.capture.extraction.dom import Element

# Each of these holds the lines of an editor or a highlighter, and nothing else.
_EDITORS = frozenset(
    """codemirror-code cm-content view-lines ace_text-layer react-code-lines syntaxhighlighter crayon-pre
    urvanov-syntax-highlighter-pre enlighter dp-highlighter blockcode w3-code""".split()  # noqa: SIM905
)
_CODE_CLASS = re.compile(
    r"(?:^|\s)(?:code|hljs|shiki|prism-code|codehilite|chroma|prettyprint|programlisting|verbatim|terminal)(?!\S)"
    r"|(?<![a-z])(?:code[-_]?(?:block|snippet|sample|example|listing|box|area)|source[-_]?code)"
    r"(?:[-_]*(?:content|body|inner|code|text))?(?:__\w+|_\w{4})?(?!\S)"
)
_CODE_WORDS = ("code", "hljs", "shiki", "chroma", "prettyprint", "programlisting", "verbatim", "terminal")
# A site's own language is named in the same places, so these need a second sign.
_SPOKEN = ("cs", "md", "sh", "ts", "rs", "py")
_KEEPS_SPACE = re.compile(r"white-?space\s*[:-]\s*(pre(?![\w-])|pre-wrap|break-spaces)")
_MONOSPACE = re.compile(r"mono|consolas|courier|menlo|monaco")
_BOXES = ("div", "section", "article", "figure")
_NOT_IN_CODE = ("pre", "img", "ul", "table", "blockquote", "tex", "player", "hr", *dom.HEADINGS)


def normalise_code(inventory: Inventory) -> None:
    root = inventory.root
    for element in inventory.named(*_EDITORS):
        if element.tag in ("div", "table") and not _EDITORS.isdisjoint(
            element.get("class", "").lower().split()
        ):
            _become_block(element)
    for element in inventory.having("data-ds--code--code-block"):  # Confluence's, in the cloud
        element.tag = "pre"
    for table in list(root.iter("table")):
        if drop_number_columns(table) and not dom.has_descendant(table, "pre"):
            _become_block(table)
    for element in list(root.iter("code", "xmp", "listing")):
        if element.tag != "code" or _is_block_of_code(element):
            element.tag = "pre"
    suspects = inventory.named(*_CODE_WORDS, "language-", "whitespace-pre", "highlight")
    suspects += inventory.having("data-lang", "data-language", "style")
    for element in sorted(filter(_is_styled_as_code, suspects), key=_depth, reverse=True):
        if _holds_only_code(element):
            _become_block(element)
    for pre in [pre for pre in root.iterdescendants("pre") if not dom.has_ancestor(pre, "pre")]:
        language = language_of(pre)
        label = take_labels(pre)
        source = source_of(pre)
        dom.become(pre, "pre", source, lang=language or label, **{"class": pre.get("class", "")})
        drop_gutter_beside(pre)


def _become_block(element: Element) -> None:
    # Monaco reuses its lines as it scrolls, so only their positions give their order.
    if "view-lines" in element.get("class", ""):
        element[:] = sorted(element, key=_top)
    if not dom.has_ancestor(element, "pre"):
        drop_layout_space(element)
    element.tag = "pre"


def _top(line: Element) -> int:
    position = re.search(r"top:\s*([0-9]{1,9})", line.get("style", ""))
    return int(position[1]) if position else 0


def _depth(element: Element) -> int:
    return len(list(element.iterancestors()))


def _is_block_of_code(code: Element) -> bool:
    if dom.has_ancestor(code, "pre") or dom.has_descendant(code, "pre"):
        return False
    if dom.has_descendant(code, "br", "div"):
        return True
    looks = f"{code.get('style', '')} {code.get('class', '')}"
    if re.search(r"display\s*:\s*(?:block|grid)|(?:^|\s)(?:code-?)?block(?!\S)", looks):
        return True
    text, parent = dom.raw_text(code).strip(), code.getparent()
    if "\n" not in text and not (
        len(code) > 1 and all("line" in line.get("class", "").split() for line in code)
    ):
        return False
    stands_alone = not (code.tail or "").strip() and not (parent.text or "").strip()
    is_among_blocks = stands_alone and (parent.tag in _BOXES or not has_more_children(parent, 1))
    return is_among_blocks or bool(_KEEPS_SPACE.search(looks))


def _is_styled_as_code(element: Element) -> bool:
    if element.tag not in ("div", "p", "section", "span", "tt", "samp"):
        return False
    names, style = element.get("class", "").lower(), element.get("style", "").lower()
    if "space" in names + style and (spacing := _KEEPS_SPACE.search(f"{names} {style}")):
        is_indented = (
            spacing[1] == "pre"
            and element.tag == "div"
            and re.search(r"\S\n+[ \t]+\S", dom.raw_text(element))
        )
        if is_indented or _MONOSPACE.search(f"{names} {style}"):
            return True
    if "sqs-block" in names:  # Squarespace calls any piece of custom HTML a code block.
        return False
    if element.tag == "span" or not (names or element.get("data-lang") or element.get("data-language")):
        return False
    languages = [element.get("data-lang", ""), element.get("data-language", "")]
    languages += re.findall(r"(?:language|highlight)-(\S+)", names)
    return bool(_CODE_CLASS.search(names)) or any(
        is_language(each) and each not in _SPOKEN for each in languages
    )


def _holds_only_code(element: Element) -> bool:
    """Tell whether an element has several lines, and none of the parts that an explanation has."""
    if element.tag == "pre" or dom.has_ancestor(element, "pre") or dom.has_descendant(element, *_NOT_IN_CODE):
        return False
    if any(
        not re.search("line|code", paragraph.get("class", "")) for paragraph in element.iterdescendants("p")
    ):
        return False
    has_words_around_code = (element.text or "").strip() and dom.has_descendant(element, "code", "a")
    is_one_line = "line" in element.get("class", "").lower().replace("lines", "") and not len(
        element.findall("div")
    )
    rows = len(list(islice(element.iterdescendants("div", "p", "li", "br"), 2)))
    has_lines = "\n" in dom.raw_text(element).strip() or rows > 1 or dom.has_descendant(element, "br")
    return has_lines and dom.length_of(element) > 0 and not has_words_around_code and not is_one_line

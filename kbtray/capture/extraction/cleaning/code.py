"""This module reduces the many ways of marking up a code block to `<pre lang="…">plain text</pre>`."""

import re
from itertools import islice

from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.dom import Element

_GUTTER = re.compile(
    r"(?:^|[\s_-])(?:gutter|gutters|linenos?|linenodiv|lnt?|line-?num(?:ber)?s?(?:-rows|-wrapper)?|ln-numbers"
    r"|pre-numbering|line-index|blob-num|nums|rouge-gl)(?:$|[\s_])",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"copy[-_]?(?:code|btn|button)|\bcopy$|toolbar", re.I)
_EDITOR = re.compile(
    r"(?:^|\s)(?:CodeMirror-code|cm-content|syntaxhighlighter|crayon-pre|blockcode|w3-code)(?:\s|$)"
)
_LINE = re.compile(r"(?:^|\s)(?:line|code-line|token-line|code-snippet_outer)(?:\s|$)")
_NAMED_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-text-|highlight-|brush:\s*|code-snippet__(?=js\b))"
    r"([a-z][\w+#-]*)",
    re.IGNORECASE,
)
_LANGUAGE_NAME = re.compile(r"[a-z][\w+#.-]{0,24}")
_BARE_LANGUAGES = frozenset(
    """bash c cpp csharp css diff dockerfile go haskell html ini java javascript js json jsx kotlin lua perl php
    powershell python r ruby rust scala sh shell sql swift toml ts tsx typescript xml yaml""".split()  # noqa: SIM905
)
_NO_LANGUAGE = frozenset(
    ["default", "none", "nohighlight", "plain", "plaintext", "undefined", "auto", "null"]
)
_ONLY_NUMBERS = re.compile(r"[\d\s.:]*")


def normalise_code(inventory: Inventory) -> None:
    root = inventory.root
    for element in inventory.named("code", "cm-content", "syntaxhighlighter", "crayon-pre"):
        if element.tag in ("div", "table") and _EDITOR.search(element.get("class", "")):
            element.tag = "pre"
    for element in inventory.having("data-ds--code--code-block"):  # Confluence's, in the cloud
        element.tag = "pre"
        element.set("data-lang", element.get("data-code-lang", ""))
    for element in list(root.iter("code", "xmp", "listing")):
        if element.tag != "code" or _is_block_of_code(element):
            element.tag = "pre"
    for table in list(root.iter("table")):
        _drop_number_column(table)
    for pre in [pre for pre in root.iterdescendants("pre") if not dom.has_ancestor(pre, "pre")]:
        _drop_gutter_beside(pre)
        language = _language(pre)
        dom.become(pre, "pre", _source(pre), lang=language, **{"class": pre.get("class", "")})


def _is_block_of_code(code: Element) -> bool:
    if dom.has_ancestor(code, "pre") or dom.has_descendant(code, "pre"):
        return False
    if dom.has_descendant(code, "br", "div"):
        return True
    text = dom.raw_text(code).strip()
    is_only_child = code.getprevious() is None and code.getnext() is None
    return "\n" in text and is_only_child and text == dom.raw_text(code.getparent()).strip()


def _is_gutter(element: Element) -> bool:
    """Tell whether an element is the margin that holds line numbers."""
    named = _GUTTER.search(element.get("class", ""))
    return bool(
        (named or element.get("data-ds--line-number")) and _ONLY_NUMBERS.fullmatch(dom.raw_text(element))
    )


def _counts_lines(element: Element) -> bool:
    numbers = " ".join(element.itertext()).split()
    return bool(numbers) and numbers == [str(number + 1) for number in range(len(numbers))]


def _drop_number_column(table: Element) -> None:
    """Undo a table in which a highlighter has laid out code, with the line numbers in its first column."""
    rows = table.xpath("tr|tbody/tr")
    if not rows or any(len(row) != 2 for row in rows):
        return
    beside_code = len(rows) == 1 and dom.has_descendant(rows[0][1], "pre", "code")
    holds_code = beside_code or "code" in rows[0][1].get("class", "")
    if holds_code and all(_is_gutter(row[0]) or (beside_code and _counts_lines(row[0])) for row in rows):
        for row in rows:
            row.remove(row[0])
        table.tag = "div" if dom.has_descendant(table, "pre") else "pre"
        for part in table.iter("tbody", "tr", "td"):
            part.tag = "div"


def _drop_gutter_beside(pre: Element) -> None:
    for neighbour in (pre.getprevious(), pre.getnext()):
        if neighbour is not None and neighbour.tag != "pre" and _is_gutter(neighbour):
            dom.remove(neighbour)


def _language(pre: Element) -> str:
    """Return the language that a block, its <code> or its nearest ancestors name, or ""."""
    holders = [*islice(pre.iter("code"), 1), pre, *islice(pre.iterancestors(), 5)]
    for holder in holders:
        classes = holder.get("class", "")
        names = [holder.get("data-lang"), holder.get("data-language"), holder.get("data-code-language")]
        if holder.tag in ("pre", "code"):
            names += [holder.get("language"), holder.get("syntax"), holder.get("lang")]
        names += _NAMED_LANGUAGE.findall(classes)
        names += [name for name in classes.lower().split() if name in _BARE_LANGUAGES]
        if holder.tag in ("pre", "code"):
            names += [name for name in re.findall(r"-(\w{3,})(?!\S)", classes) if name in _BARE_LANGUAGES]
        for name in (name.lower() for name in names if name):
            if name in _NO_LANGUAGE:
                return ""
            if _LANGUAGE_NAME.fullmatch(name) and not re.fullmatch(r"(?:en|zh)(?:[-_]\w+)?", name):
                return str(name)
    return ""


def _source(pre: Element) -> str:
    """Return a block's plain text, with a newline wherever its markup begins or ends a line."""
    dom.remove_all(pre, (part for part in pre.iterdescendants() if _is_control(part) or _is_gutter(part)))
    has_breaks = "\n" in dom.raw_text(pre).strip()
    parts: list[str] = []
    line_starts: list[int] = []
    for event, element in etree.iterwalk(pre, events=("start", "end")):
        is_line = element is not pre and _is_line(element, has_breaks)
        if event == "start":
            if is_line and element.tag != "code" and parts and not parts[-1].endswith("\n"):
                parts.append("\n")
            line_starts.append(len(parts))
            text = "\n" if element.tag == "br" else element.text
        else:
            is_empty = line_starts.pop() == len(parts)
            text = element.tail if element is not pre else ""
            if is_line and (is_empty or not parts[-1].endswith("\n")) and not (text or "").startswith("\n"):
                parts.append("\n")
        if text:
            parts.append(text)
    source = "".join(parts).replace("\xa0", " ").replace("\u200b", "").replace("\r\n", "\n")
    return source.strip("\n").rstrip()


def _is_control(element: Element) -> bool:
    if element.tag == "button":
        return True
    is_named = element.tag != "code" and _CONTROL.search(element.get("class", ""))
    return bool(is_named) and dom.length_of(element) < 30 and not dom.has_descendant(element, "code")


def _is_line(element: Element, has_breaks: bool) -> bool:
    """Tell whether an element is one line of code. Inline elements count only in code that has no newlines."""
    if element.tag in ("div", "p", "li", "tr", "pre"):
        return True
    if has_breaks:
        return False
    # WeChat gives each line a <code> of its own.
    is_code_in_pre = element.tag == "code" and element.getparent().tag == "pre"
    is_own_code = is_code_in_pre and not (element.tail or "").strip()
    return is_own_code or bool(_LINE.search(element.get("class", "")))

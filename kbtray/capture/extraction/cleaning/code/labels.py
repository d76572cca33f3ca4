"""This module separates a block of code from its language label, its title and its controls."""

import re
from collections.abc import Iterator
from itertools import islice

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.code.languages import read_label
from kbtray.capture.extraction.cleaning.hidden import is_hidden
from kbtray.capture.extraction.cleaning.texts import has_more_children
from kbtray.capture.extraction.dom import Element

_CONTROL = re.compile(r"copy[-_]?(?:code|btn|button)|\bcopy$|toolbar|playground-link", re.IGNORECASE)
# Twoslash and editors keep these out of sight, among the code.
_OVERLAY = re.compile(
    r"twoslash-(?:popup|completion-list)|error-behind|CodeMirror-measure|cm-announced|hover-(?:info|container)"
)
_HEADER = re.compile(
    r"language-id|(?:code|block|pre)[-_]*(?:header|head|title|lang|label|caption)|lang(?:uage)?[-_](?:label|name|tag)"
    r"|(?:^|\s)(?:lang|language|file-?name)(?!\S)",
    re.IGNORECASE,
)
_FIRST_WORDS = "descendant::text()[position()<50][not(ancestor::button|ancestor::*[@role='button'])]"
_LONGEST_TITLE = 100


def take_labels(pre: Element) -> str:
    """Remove what is not code from a block and from the banner above it. Return the language that they name, or ""."""
    dom.remove_all(pre, [part for part in pre.iterdescendants() if _is_control(part)])
    language = ""
    for header in list(dict.fromkeys([*_beside_code(pre), *_named_headers(pre)])):
        if pre not in header.iterancestors():
            continue
        dom.remove(header)
        if (label := read_label(_words(header))) is None:
            pre.addprevious(dom.make("p", _words(header)))
        language = language or label or ""
    for banner in _banners(pre):
        if (label := read_label(_words(banner))) is not None:
            dom.remove(banner)
            language = language or label
    return language


def _words(element: Element) -> str:
    texts = element.xpath(_FIRST_WORDS)
    return " ".join(" ".join(texts).split())


def _is_control(element: Element) -> bool:
    names = element.get("class", "")
    if element.tag == "button" or _OVERLAY.search(names) or element.get("role") == "tooltip":
        return True
    if element.tag == "code" or not (_CONTROL.search(names) or is_hidden(element)):
        return False
    return dom.length_of(element) < 30 and not dom.has_descendant(element, "code")


def _named_headers(pre: Element) -> Iterator[Element]:
    for part in islice(pre.iterdescendants("div", "span", "header", "figcaption"), 4):
        is_short = dom.length_of(part) < min(_LONGEST_TITLE, dom.length_of(pre))
        if _HEADER.search(part.get("class", "")) and is_short and not dom.has_descendant(part, "code"):
            yield part


def _beside_code(pre: Element) -> Iterator[Element]:
    """Yield the labels and titles that stand outside a block's one <code>. A prompt or an output there is code."""
    codes = list(islice(pre.iter("code"), 2))
    if len(codes) != 1:
        return
    for holder in (codes[0], *codes[0].iterancestors()):
        if holder is pre:
            break
        for part in holder.itersiblings(preceding=True):
            words = _words(part)
            is_title = (
                part.tag in ("div", "header") and len(words) < _LONGEST_TITLE and re.search(r"[^\W\d]", words)
            )
            if words and (is_title or read_label(words) is not None):
                yield part
        yield from (
            part for part in holder.itersiblings() if _words(part) and read_label(_words(part)) is not None
        )


def _banners(pre: Element) -> list[Element]:
    """Return the small elements that share a box with a block of code, and come before it."""
    for holder in islice((pre, *pre.iterancestors()), 3):
        box = holder.getparent()
        if (
            box is None
            or not (box.tag in ("div", "figure") or "-" in box.tag)
            or has_more_children(box, 4)
            or (box.text or "").strip()
        ):
            break
        before = [each for each in holder.itersiblings(preceding=True) if _words(each)]
        if before:
            is_small = (
                each.tag in ("div", "span", "header", "figcaption") and dom.length_of(each) < 40
                for each in before
            )
            return (
                before
                if all(is_small) and not any(dom.has_descendant(each, "pre", "img") for each in before)
                else []
            )
    return []

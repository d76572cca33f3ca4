"""This module finds footnotes, and turns them into `<noteref>` marks and `<note>` definitions."""

import re
from functools import cache
from urllib.parse import unquote

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z*†‡]|(?:note|注) ?\d+)[\])]?")
_NOTE_ID = re.compile(r"fn|foot|note|ftn|cite|ref", re.IGNORECASE)
_BACK_LINK = re.compile(r"[\^↑↩\ufe0e\ufe0f\s]*|\[?\w{1,3}\]?\.?|Jump up.*")
_LONGEST_NOTE = 3000


def find_footnotes(root: Element) -> dict[Element, Element]:
    """Map each link that marks a footnote to the note that it leads to."""
    links = [link for link in root.xpath(".//a[contains(@href,'#')]") if _MARK.fullmatch(dom.text_of(link))]
    if not links:
        return {}
    targets = {each.get("id") or each.get("name"): each for each in root.xpath(".//*[@id]|.//a[@name]")}
    found: dict[Element, Element] = {}
    marked: set[Element] = set()
    could_be_note = cache(_could_be_note)
    for link in links:
        name = unquote(link.get("href").partition("#")[2])
        is_raised = link.getparent().tag == "sup" or dom.has_descendant(link, "sup")
        note = targets.get(name)
        if note is None or not (is_raised or _NOTE_ID.search(name + link.get("class", ""))):
            continue
        if note.tag not in dom.BLOCK_TAGS:
            note = next(note.iterancestors(*dom.BLOCK_TAGS), root)
        # A note's own link back to the text looks just like a mark.
        if note not in marked and note not in link.iterancestors() and could_be_note(note):
            found[link] = note
            marked.update(link.iterancestors())
    return found


def _could_be_note(element: Element) -> bool:
    return element.tag in ("li", "p", "div", "aside", "dd") and 0 < dom.length_of(element) < _LONGEST_NOTE


def normalise_footnotes(root: Element) -> None:
    """Number the footnotes in reading order, drop their links back to the text, and move them to the end."""
    numbers: dict[Element, str] = {}
    for link, note in find_footnotes(root).items():
        number = numbers.setdefault(note, str(len(numbers) + 1))
        holder = link.getparent()
        is_alone = holder.tag == "sup" and len(holder) == 1 and _MARK.fullmatch(dom.text_of(holder))
        dom.become(holder if is_alone else link, "noteref", number=number)
    for note, number in numbers.items():
        for link in note.xpath(".//a[contains(@href,'#')]"):
            is_local = link.get("href").startswith("#") or "ref" in link.get("href").partition("#")[2]
            label = dom.text_of(link)
            if label == number or (is_local and _BACK_LINK.fullmatch(label)):
                dom.remove(link)
        dom.remove(note)
        note.tag = "note"
        note.set("number", number)
        root.append(note)

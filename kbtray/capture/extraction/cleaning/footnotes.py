"""This module finds the footnotes that links lead to, and turns them into `<noteref>` marks and `<note>` definitions.

Cleaning has given every other kind of note this form: see `sidenotes.py` and `endnotes.py`.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import count
from urllib.parse import unquote

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.texts import drop_opening, text_before
from kbtray.capture.extraction.dom import Element

LONGEST_NOTE = 6000

_LABEL = r"(?:(?:[Ff]oot)?[Nn]ote ?|fn ?|注 ?|\^)?(\d{1,3}|[a-z]|[ivx]{2,5}|[*†‡§]{1,3})"
_MARK = re.compile(rf"[\[(（【]? ?{_LABEL} ?[\])）】]?[.:]?")
_OPENING_LABEL = re.compile(
    rf"\s*(?:[\[(（【]\s*{_LABEL}\s*[\])）】][.:：]?|{_LABEL}(?:[.)：:](?!\d)|、)|(\d{{1,3}}(?!\S)|[*†‡§]{{1,3}}))\s*"
)
_NOTE_ID = re.compile(r"fn|foot|note|ftn|cite|(?<!h)ref|edn|bib", re.IGNORECASE)
_BACK_LINK = re.compile(
    r"[\^↑↩↵⤴⏎←\ufe0e\ufe0f\s\d]*|\[?\w{1,3}\]?\.?|(?:jump (?:up|back)|back|return|go back)\b.{0,40}",
    re.IGNORECASE,
)
_serial_numbers = count(1)


def label_of(element: Element) -> str:
    """Return the number or sign of an element that holds only a mark such as "[1]", or ""."""
    match = _MARK.fullmatch(dom.text_of(element)) if len(element) < 6 else None
    return match[1] if match else ""


def opening_label(text: str) -> str:
    """Return the number or sign with which the text of a note begins, or ""."""
    match = _OPENING_LABEL.match(text)
    return match[match.lastindex or 0] if match else ""


def drop_label(note: Element, label: str) -> None:
    """Remove a note's own copy of its label, and the arrow or punctuation after it."""
    first = next((text.strip() for text in note.itertext() if text.strip()), "")
    match = _OPENING_LABEL.match(text := dom.raw_text(note))
    if first == label:
        match = re.match(rf"\s*{re.escape(label)}\s*(?:[.):：、](?!\d)\s*)?", text)
    # A list numbers its items itself, so a bare number at the start of one is a part of the note.
    elif opening_label(text) != label or (note.tag == "li" and match and match[0].strip() == label):
        return
    drop_opening(note, match.end() if match else 0)


def link_to_note(mark: Element, note: Element, label: str) -> None:
    """Turn an element into a mark that leads to a note."""
    note.set("id", note.get("id") or f"note-{next(_serial_numbers)}-of-kbtray")
    dom.become(mark, "a", label, href=f"#{note.get('id')}", role="doc-noteref")


def block_around(element: Element) -> Element:
    return element if element.tag in dom.BLOCK_TAGS else next(element.iterancestors(*dom.BLOCK_TAGS), element)


def find_targets(root: Element) -> dict[Element, Element]:
    """Map each link that looks like a footnote's mark to the element that it names."""
    names = {link: name for link in root.iter("a") if (name := _fragment(link)) and _is_mark(link)}
    if not names:
        return {}
    # The posts of a thread may each have a note of the same name, so a mark takes the next one.
    found: dict[Element, Element] = {}
    latest: dict[str, Element] = {}
    waiting: dict[str, list[Element]] = defaultdict(list)
    wanted = set(names.values())
    for element in root.iter():
        name = element.get("id") if element.get("id") in wanted else element.get("name")
        if name in wanted:
            latest[name] = element
            found.update(dict.fromkeys(waiting.pop(name, ()), element))
        if element in names:
            waiting[names[element]].append(element)
    # A note's own link back to the text looks just like a mark.
    marked = set(map(block_around, found))
    for name, links in waiting.items():
        if name in latest and block_around(latest[name]) not in marked:
            found.update(dict.fromkeys(links, latest[name]))
    return {link: found[link] for link in names if link in found and _leads_to_note(link, found[link])}


def find_footnotes(root: Element) -> dict[Element, Element]:
    """Map each link that marks a footnote to the note that it leads to."""
    could_be_note = cache(_could_be_note)
    notes = ((link, block_around(target)) for link, target in find_targets(root).items())
    return {link: note for link, note in notes if could_be_note(note) and note not in link.iterancestors()}


def normalise_footnotes(root: Element) -> None:
    """Number the footnotes in reading order, drop their links back to the text, and move them to the end."""
    labels: dict[Element, tuple[str, str]] = {}
    for link, note in find_footnotes(root).items():
        number, _ = labels.setdefault(note, (str(len(labels) + 1), label_of(link)))
        holder = link.getparent()
        is_alone = holder.tag == "sup" and len(holder) == 1 and label_of(holder)
        dom.become(mark := holder if is_alone else link, "noteref", number=number)
        _drop_brackets(mark)
    for note, (number, label) in labels.items():
        drop_label(note, label)
        dom.remove_all(note, [link for link in note.iter("a") if _leads_back(link, label)])
        drop_opening(note, len(re.split(r"[^\s^↑]", dom.raw_text(note), maxsplit=1)[0]))
        dom.remove(note)
        note.tag = "note"
        note.set("number", number)
        root.append(note)


def _fragment(link: Element) -> str:
    address = link.get("href", "")
    return unquote(address.partition("#")[2]) if "#" in address else ""


def _is_mark(link: Element) -> bool:
    return bool(label_of(link)) or (_is_declared_mark(link) and dom.length_of(link) < 30)


def _is_declared_mark(link: Element) -> bool:
    names = f"{link.get('role')} {link.get('class')} {link.get('rel')} {link.get('epub:type')}"
    return bool(re.search(r"noteref|footnote-ref(?:erence)?\b", names))


def _leads_to_note(link: Element, target: Element) -> bool:
    is_raised = link.getparent().tag == "sup" or dom.has_descendant(link, "sup")
    is_named = _is_declared_mark(link) or _NOTE_ID.search(_fragment(link) + link.get("class", ""))
    is_bracketed = (link.tail or "").startswith("]") or "[" in dom.raw_text(link)
    return bool(is_raised or is_named or (is_bracketed and label_of(target) == label_of(link)))


def _could_be_note(element: Element) -> bool:
    is_plain = element.tag in ("li", "p", "div", "aside", "dd", "dialog") and not dom.has_descendant(
        element, "h1", "h2"
    )
    return is_plain and dom.has_content(element) and dom.length_of(element) < LONGEST_NOTE


def _leads_back(link: Element, label: str) -> bool:
    if not (name := _fragment(link)):
        return False
    is_local = link.get("href").startswith("#") or "ref" in name
    text = dom.text_of(link)
    return text == label or (is_local and bool(_BACK_LINK.fullmatch(text)))


def _drop_brackets(mark: Element) -> None:
    owner, side = text_before(mark)
    if (getattr(owner, side) or "").endswith("[") and (mark.tail or "").startswith("]"):
        setattr(owner, side, getattr(owner, side)[:-1].rstrip())
        mark.tail = mark.tail[1:]

"""This module makes footnotes of the notes that stand in the text itself: sidenotes, margin notes and pop-ups."""

import re
from itertools import chain

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.footnotes import (
    LONGEST_NOTE,
    block_around,
    drop_label,
    label_of,
    link_to_note,
)
from kbtray.capture.extraction.cleaning.hidden import is_hidden, reveal
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.texts import take_contents, words_before, wrap
from kbtray.capture.extraction.dom import Element, letters_of

# The last part of the name must say that the element is the note, since `footnote-word` is the text that it explains.
_NOTE_CLASS = re.compile(
    r"(?:(?:foot|side|margin|end)[-_]?note|\bltx_note|\bfn(?=[-_])|inline[-_]?note|note(?=[-_]pop))"
    r"(?:[-_]*(?:text|content|body|tooltip|popup|popover|note|inline|container|wrapper|left|right))*(?:__\w+)?(?!\S)",
    re.IGNORECASE,
)
_MARGIN_CLASS = re.compile(r"(?:side|margin)[-_]?note(?!s)", re.IGNORECASE)
_POP_UP = re.compile(r"tooltip|popover|popup|note", re.IGNORECASE)
_LABEL_CLASS = re.compile(r"num|mark|label|toggle|_tag|_type|counter|close", re.IGNORECASE)
_TEXT_ATTRIBUTES = (
    "data-footnote",
    "data-footnote-content",
    "data-bigfoot-footnote",
    "data-note",
    "data-sidenote",
)
_TITLE_ATTRIBUTES = ("data-text", "data-content", "data-tooltip", "data-tippy-content", "title")
_MARK_TAGS = ("sup", "a", "label", "button", "span")


def gather_sidenotes(inventory: Inventory, linked: dict[Element, Element]) -> None:
    """Leave a mark in place of each such note, and put the note at the end. `linked` maps marks to their targets."""
    root = inventory.root
    marks = {holder: target for link, target in linked.items() for holder in (link, link.getparent())}
    listed = set(map(block_around, linked.values())) - set(map(block_around, linked))
    copies = set(map(_fingerprint, listed)) - {""}
    in_text = [
        target for target in linked.values() if target.tag == "span" and block_around(target) not in listed
    ]
    moved: set[Element] = set()
    for element in dict.fromkeys([*_candidates(inventory), *in_text]):
        if not inventory.holds(element) or not moved.isdisjoint(element.iterancestors()):
            continue
        if not listed.isdisjoint((element, *element.iterancestors())) or not _has_words(element):
            continue
        inner_mark = next((link for link in element.iter("a") if link in linked), None)
        if inner_mark is not None and element not in linked[inner_mark].iterancestors():
            continue  # It only wraps a mark, and perhaps a copy of the note, which is a candidate too.
        mark = _mark_before(element)
        if _fingerprint(element) in copies or _repeats(element, marks.get(mark)):
            dom.remove(element)
        elif words_before(element) or _follow_paragraph(element):
            moved.add(_move_to_end(element, mark, root))
    for mark in dict.fromkeys([*inventory.having(*_TEXT_ATTRIBUTES), *root.iter("sup")]):
        if mark not in marks and inventory.holds(mark):
            _from_attribute(mark, root)


def _names(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('role', '')}".strip()


def _candidates(inventory: Inventory) -> list[Element]:
    named = [
        each for each in inventory.named("note", "fn-", "fn_") if _NOTE_CLASS.search(each.get("class", ""))
    ]
    after_marks = (
        each
        for mark in inventory.root.iter("sup")
        if label_of(mark) and (each := mark.getnext()) is not None and not (mark.tail or "").strip()
    )
    pop_ups = [
        each
        for each in after_marks
        if each.tag == "span" and (is_hidden(each) or _POP_UP.search(_names(each)))
    ]
    return [*named, *inventory.root.iter("d-footnote"), *pop_ups]


def _has_words(element: Element) -> bool:
    is_mark = label_of(element) or element.tag in ("a", "label", "input")
    return not is_mark and (1 < dom.length_of(element) < LONGEST_NOTE or dom.has_descendant(element, "img"))


def _fingerprint(note: Element) -> str:
    return letters_of(dom.raw_text(note)).strip("0123456789")


def _repeats(element: Element, target: Element | None) -> bool:
    """Tell whether an element begins as the note that its mark leads to. A pop-up may be cut short."""
    if target is None or element in (target, *target.iterancestors()):
        return False
    return _fingerprint(element)[:30] in _fingerprint(block_around(target))


def _mark_before(note: Element) -> Element | None:
    for previous in note.itersiblings(preceding=True):
        if (previous.tail or "").strip():
            break
        if previous.tag != "input":
            is_toggle = previous.tag in ("label", "button") and dom.length_of(previous) <= 1
            return previous if previous.tag in _MARK_TAGS and (is_toggle or label_of(previous)) else None
    return None


def _follow_paragraph(note: Element) -> bool:
    """Move a margin note that has no mark to the end of the paragraph beside it. Return False if there is none."""
    if not _MARGIN_CLASS.search(note.get("class", "")) or dom.has_descendant(note, *dom.HEADINGS):
        return False
    if note.tag not in dom.BLOCK_TAGS:
        return dom.length_of(block_around(note)) > dom.length_of(note)
    paragraph = note.getprevious()
    if paragraph is None or paragraph.tag != "p":
        return False
    dom.remove(note)
    paragraph.append(note)
    return True


def _move_to_end(element: Element, mark: Element | None, root: Element) -> Element:
    place = wrap(element, "span")
    note = dom.make("div", children=[element])
    labels = [part for part in element.iterdescendants() if _is_label(part)]
    own_label = (
        (element.text or "").strip() if len(element) and label_of(dom.make("a", element.text or "")) else ""
    )
    dom.remove_all(note, labels)
    drop_label(note, own_label or ("" if mark is None else label_of(mark)))
    for part in element.iter():
        if part is element or _POP_UP.search(_names(part)) or dom.length_of(part) == dom.length_of(element):
            reveal(part)
    element.tag = "div"
    element.attrib.clear()
    if mark is not None:
        dom.remove(mark)
    root.append(note)
    link_to_note(place, note, "*")
    return note


def _is_label(part: Element) -> bool:
    """Tell whether a part of a note is its mark or a control, which come before its words or are named as such."""
    if _LABEL_CLASS.search(part.get("class", "")) and dom.length_of(part) < 12:
        return True
    return part.tag in ("sup", "a", "label", "button") and bool(label_of(part)) and not words_before(part)


def _from_attribute(mark: Element, root: Element) -> None:
    """Make a note of the text that a mark shows when the pointer is on it."""
    if mark.tag not in _MARK_TAGS or not (label_of(mark) or dom.length_of(mark) == 0):
        return
    holders = (each for each in mark.iter() if not each.get("href", "").startswith(("http", "/")))
    titles = (each.get(name, "") for each in holders for name in _TITLE_ATTRIBUTES)
    # A short title only names the mark, as "Footnote 1" does.
    phrases = (
        title for title in titles if len(title.split()) > 2 or (len(title) > 5 and not title.isascii())
    )
    values = (value for value in map(mark.get, _TEXT_ATTRIBUTES) if value and re.search(r"\s|[^ -~]", value))
    text = next(chain(values, phrases), "")
    if text and not re.match(r"(?:jump|go|see|view) (?:to )?(?:foot)?note", text, re.IGNORECASE):
        note = take_contents(dom.parse(f"<body>{text}").find("body"), "div")
        dom.remove_tagged(note, "script", "style", "img", "iframe")  # These would miss their cleaning.
        if address := mark.get("data-url"):  # Zhihu's references have this.
            note.append(dom.make("p", children=[dom.make("a", address, href=address)]))
        root.append(note)
        link_to_note(mark, note, "*")

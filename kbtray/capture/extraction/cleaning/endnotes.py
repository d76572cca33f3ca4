"""This module gives each note in a list of notes a block of its own, and links the marks that lead nowhere."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.footnotes import (
    LONGEST_NOTE,
    block_around,
    label_of,
    link_to_note,
    opening_label,
)
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.texts import take_contents, text_before, words_before
from kbtray.capture.extraction.dom import Element

_AREA = re.compile(r"(?:foot|end|side|margin)[-_]?note|references|(?<![a-z-])notes(?![a-z])", re.IGNORECASE)
_HEADING = re.compile(
    r"\W*(?:(?:foot|end)? ?notes?|references?|sources|citations"
    r"|脚注|尾注|注释|註釋|注|参考(?:资料|文献|链接)?|引用链接)\W*",
    re.IGNORECASE,
)
_MARK_CLASSES = ("noteref", "note-ref", "note-mark", "note-num", "fnref", "fn-ref", "fn-mark")
# A raised number after one of these is a power.
_BASE = re.compile(r"(?:(?<![A-Za-z'’])(?:[A-Za-z]|[ckm]m|ft|mi|mc)|(?<![\d,.])\d{1,3}|[α-ω])$")
_MOST_PARAGRAPHS = 8
_DEEPEST_ITEM = 5


def separate_notes(targets: dict[Element, Element]) -> None:
    """Make the block around each target hold its whole note, and nothing else."""
    named = dict.fromkeys(targets.values())
    sharers = Counter(map(block_around, named))
    marked = {holder for link in targets for holder in link.iterancestors()}
    for target in named:
        block = block_around(target)
        if block.tag in ("table", "tr", "td"):
            _leave_table(target, block)
        elif target is not block and (sharers[block] > 1 or block in marked):
            if words_before(target).strip() in ("", "["):
                _cut_line(target, named)
        elif block.tag in ("dt", "p", "div") and (label_of(block) or not dom.has_content(block)):
            _absorb(block, list(islice(block.itersiblings("p", "div", "dd"), 1)))
    blocks = dict.fromkeys(map(block_around, named))
    for block in blocks:
        if block.tag == "p":
            _absorb_later_paragraphs(block, blocks, marked)


def link_loose_marks(inventory: Inventory, linked: dict[Element, Element]) -> dict[Element, Element]:
    """Link each raised number to the note that has the same number. Return the new links with their notes."""
    taken = {each for link in linked for each in (link, link.getparent(), *link.iter())}
    raised = dict.fromkeys([*inventory.root.iter("sup"), *inventory.named(*_MARK_CLASSES)])
    loose = [each for each in raised if each not in taken and _labels_in(each) and inventory.holds(each)]
    marks = [each for each in loose if words_before(each).strip(" \n[(") and not _is_power(each)]
    if not marks:
        return {}
    notes = dict(reversed([item for area in _areas(inventory) for item in _items(area, 0)]))
    notes = notes or _notes_under_raised_labels([each for each in loose if not words_before(each)])
    links = {}
    for mark in marks:
        labels = _labels_in(mark)
        if labels and all(label in notes and notes[label] not in mark.iterancestors() for label in labels):
            dom.become(mark, "span")
            for label in labels:
                mark.append(dom.make("a"))
                link_to_note(mark[-1], notes[label], label)
                links[mark[-1]] = notes[label]
    for note in links.values():
        if note.tag not in ("li", "p", "div", "aside", "dd"):
            note.tag = "div"
    return links


def _leave_table(target: Element, block: Element) -> None:
    """Undo a table that has each note's label in one cell and its text in the next."""
    row = next(block.iter("tr"), None) if block.tag != "td" else block.getparent()
    if row is not None and len(row) == 2 and label_of(row[0]):
        for name in ("id", "name"):
            if value := target.attrib.pop(name, None):
                row.set("id", value)
        for part in (row, *row):
            part.tag = "div"


def _absorb(block: Element, siblings: list[Element]) -> None:
    """Turn a block into one that holds its own text as a paragraph, and then these siblings."""
    if siblings:
        block.tag = "div"
        block.extend([take_contents(block, "p"), *siblings])


def _absorb_later_paragraphs(note: Element, notes: dict[Element, None], marked: set[Element]) -> None:
    """Add the paragraphs that stand between a note and the next one."""
    following = list(islice(note.itersiblings(), _MOST_PARAGRAPHS))
    between = list(takewhile(lambda sibling: sibling not in notes, following))
    is_own = (each.tag in ("p", "blockquote", "pre", "ul", "ol") and each not in marked for each in between)
    if len(between) < len(following) and all(is_own) and not any(map(_label_opening, between)):
        _absorb(note, between)


def _cut_line(start: Element, others: dict[Element, None]) -> Element:
    """Put a note that begins a line into a block of its own. It ends at the next note, or else at an empty line."""
    while start.getparent().tag not in dom.BLOCK_TAGS and label_of(start.getparent()):
        start = start.getparent()
    following = list(islice(start.itersiblings(), 200))
    parts = list(takewhile(lambda each: not any(part in others for part in each.iter()), following))
    if len(parts) == len(following):
        parts = list(takewhile(lambda each: not _ends_paragraph(each), parts))
    elif parts and parts[-1].tag == "br":
        parts.pop()  # Its tail is the start of the next note.
    note = dom.make("div")
    if (getattr(*text_before(start)) or "").strip() == "[":
        setattr(*text_before(start), None)
        note.text = "["
    start.addprevious(note)
    note.extend([start, *parts])
    return note


def _ends_paragraph(element: Element) -> bool:
    following = element.getnext()
    is_bare_break = element.tag == "br" and not (element.tail or "").strip()
    return element.tag in ("hr", *dom.HEADINGS) or (
        is_bare_break and following is not None and following.tag == "br"
    )


def _labels_in(mark: Element) -> list[str]:
    """Return the labels in a mark such as "1" or "[2, 3]". A link to another page is no mark."""
    if len(mark) > 5 or any(re.match(r"https?:|/", link.get("href", "")) for link in mark.iter("a")):
        return []
    if label := label_of(mark):
        return [label]
    text = dom.text_of(mark).strip("[]")
    return re.findall(r"\d+", text) if re.fullmatch(r"\d{1,3}(?:, ?\d{1,3})+", text) else []


def _is_power(mark: Element) -> bool:
    is_plain = not mark.get("class") and not len(mark) and (mark.text or "").isalnum()
    return is_plain and bool(_BASE.search(words_before(mark)[-20:]))


def _areas(inventory: Inventory) -> Iterator[Element]:
    """Yield the elements that are named for notes, or stand under a heading that announces them."""
    for element in [*inventory.named("note", "references"), *inventory.having("id", "role")]:
        names = " ".join(element.get(name, "") for name in ("class", "id", "role"))
        if _AREA.search(names) and not words_before(element) and inventory.holds(element):
            yield element
    titles = (each for each in inventory.root.iter(*dom.HEADINGS, "strong", "b") if len(each) < 4)
    headings = dict.fromkeys(
        block_around(each) for each in titles if _HEADING.fullmatch(dom.text_of(each)[:40])
    )
    for heading in headings:
        siblings = heading.itersiblings()
        yield from list(
            takewhile(lambda each: each.tag not in dom.HEADINGS and each not in headings, siblings)
        )


def _items(area: Element, depth: int) -> Iterator[tuple[str, Element]]:
    """Yield the label and the element of each note in an area."""
    if area.tag == "ol" and not any(map(_label_opening, area[:1])):
        start = int(number) if re.fullmatch(r"[0-9]{1,3}", number := area.get("start", "")) else 1
        yield from ((str(number), item) for number, item in enumerate(area.iterchildren("li"), start))
        return
    label = _label_opening(area)
    is_wrapper = len(area) == 1 and area[0].tag in dom.BLOCK_TAGS and _label_opening(area[0])
    if label and not is_wrapper and sum(bool(_label_opening(child)) for child in area) < 2:
        yield from _lines_of(area, label)
    elif depth < _DEEPEST_ITEM:
        for child in list(area):
            yield from _items(child, depth + 1)


def _lines_of(item: Element, label: str) -> Iterator[tuple[str, Element]]:
    """Yield a note, or several if line breaks are all that parts them."""
    starts = {}
    for line_break in item.findall("br"):
        following = line_break.getnext()
        if later := opening_label(line_break.tail or ""):
            start, line_break.tail = dom.make("span", line_break.tail), None
            line_break.addnext(start)
            starts[start] = later
        elif not (line_break.tail or "").strip() and following is not None and (later := label_of(following)):
            starts[following] = later
    if starts:
        item.insert(0, first := dom.make("span", item.text or ""))
        item.tag, item.text = "div", None
        others = dict.fromkeys(starts)
        yield from ((each, _cut_line(start, others)) for start, each in {first: label, **starts}.items())
    elif dom.length_of(item) < LONGEST_NOTE:
        yield label, item


def _label_opening(element: Element) -> str:
    """Return the label with which an element begins, if more follows it."""
    texts = [text for text in islice(element.itertext(), 12) if text.strip()]
    label = opening_label("".join(texts)) or opening_label(texts[0] if texts else "")
    return "" if label_of(element) else label


def _notes_under_raised_labels(labels: list[Element]) -> dict[str, Element]:
    """Return the blocks that begin with raised numbers, provided that these count up from 1 as notes do."""
    blocks = dict.fromkeys(map(block_around, labels))
    numbers = [label_of(each) for each in labels]
    if numbers != [str(count + 1) for count in range(len(numbers))]:
        return {}
    firsts = {block: _label_opening(block) for block in blocks}
    return dict(note for block, first in firsts.items() if first for note in _lines_of(block, first))

"""This module measures a page's blocks."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.outline import Outline
from kbtray.capture.extraction.choosing.parts import Column, Flags, Indices, Parts, Table, group_numbers
from kbtray.capture.extraction.dom import Element, letters_of
from kbtray.capture.extraction.metadata import Metadata
from kbtray.capture.extraction.vocabulary import phrase_bits, phrases_in

_TAG_GROUPS = {
    "paragraph": ("p",),
    "headline": ("h1",),
    "heading": dom.HEADINGS[1:],
    "item": ("li", "dd", "dt"),
    "code": ("pre",),
    "table": ("table",),
    "run": ("run",),
}
_TAG_GROUP = {tag: number for number, tags in enumerate(_TAG_GROUPS.values()) for tag in tags}
_CHARACTERS = {
    "stops": ".!?。！？",
    "commas": ",;，；、",
    "digits": "0123456789",
    "capitals": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "currency": "$€£¥￥",
    "dividers": "|/·•>»:：",
}
_CHARACTER_GROUP = np.full(0x10000, len(_CHARACTERS), dtype=np.uint8)
for _number, _characters in enumerate(_CHARACTERS.values()):
    _CHARACTER_GROUP[list(map(ord, _characters))] = _number
_FILES = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".csv", ".zip", ".rar", ".epub")
_BATCH = 2000  # blocks, whose characters take 20 bytes each while they are counted
_SENTENCE_END = re.compile(r"[.!?。！？:：][\"'”’)）」]?$")


def _size_of(text: str) -> int:
    """Return a text's size in bytes. A Chinese character counts as three letters, and says about as much."""
    return len(text.encode())


class Survey:
    """A Survey holds a page's parts, and these measurements with one item for each block:

    - `sizes` is its size in bytes, and `characters[group]` the share of its characters that are digits and so on.
    - `to_site`, `to_elsewhere` and `to_page` are the shares of it that are links to the same site, to another and to
      the page itself. `linked` is their sum.
    - `prose` runs from 0 to 1, and is high for long, punctuated text without links.
    - `copies` is how often the page has its text, and `is_again` whether it had it before.

    `part_sizes` has one item for each part.
    `title_at` is the block that shows the title, or else the first headline.
    """

    def __init__(self, outline: Outline, metadata: Metadata, url: str) -> None:
        self.title = metadata.title
        self.outline, self.parts = outline, Parts(outline)
        self.blocks, self.texts = outline.blocks, outline.texts
        self.positions = np.arange(len(self.blocks))
        self.sizes: Column = np.array(list(map(_size_of, self.texts)), dtype=float)
        self.part_sizes = self.parts.sum(self.sizes)
        self.tag_groups = np.array([_TAG_GROUP.get(block.tag, len(_TAG_GROUPS)) for block in self.blocks])
        self._numbers = {element: number for number, element in enumerate(outline.elements)}

        edges = [text if len(text) <= 200 else f"{text[:160]} {text[-40:]}" for text in self.texts]
        self.phrases: Indices = np.array(list(map(phrases_in, edges)))
        lengths = np.array(list(map(len, edges)))
        batches = (slice(start, start + _BATCH) for start in range(0, len(edges), _BATCH))
        counts = np.concatenate([_count_characters(edges[batch], lengths[batch]) for batch in batches])
        self.characters = dict(zip(_CHARACTERS, counts.T / (lengths + 1), strict=False))
        self.ends_sentence: Flags = np.array([bool(_SENTENCE_END.search(text[-2:])) for text in edges])
        self.is_cut_short: Flags = np.array(["…" in text[-14:] or "..." in text[-14:] for text in edges])
        same_texts = group_numbers(self.texts)
        self.copies = np.bincount(same_texts)[same_texts]
        self.is_again: Flags = (same_texts <= np.append(-1, np.maximum.accumulate(same_texts)[:-1])) & (
            lengths > 0
        )

        own_site = (urlsplit(url).hostname or "").removeprefix("www.")
        own_page = f"{url.partition('#')[0]}#"
        links = [link for link in outline.elements[0].iter("a") if link.get("href") or not link.get("name")]
        targets = [_target(link.get("href", ""), own_site, own_page) for link in links]
        self.to_site, self.to_elsewhere, self.to_page = self._shares_within(links, targets, 3).T
        self.linked: Column = np.minimum(self.to_site + self.to_elsewhere + self.to_page, 1)
        stressed = list(outline.elements[0].iter("strong", "b", "em", "i", "small"))
        slants = [each.tag in ("em", "i", "small") for each in stressed]
        self.bold, self.italic = self._shares_within(stressed, slants, 2).T
        self.pictures = np.bincount(
            [outline.starts[self._holder(image)] for image in outline.elements[0].iter("img", "player")],
            minlength=len(self.blocks),
        )

        marks = counts[:, 0] + counts[:, 1] + self.ends_sentence
        fullness = np.minimum(marks / 2, 1) * np.minimum(self.sizes / 100, 1)
        self.prose: Column = (1 - self.linked) * fullness * np.where(self.is_cut_short, 0.5, 1)
        summary = " ".join(metadata.description.split())[5:40]
        self.is_description: Flags = np.array([summary in edge for edge in edges]) & (len(summary) > 10)
        titles = self._blocks_saying(metadata.title, lengths)
        self.has_title = bool(titles)
        headlines = self.tagged("headline")
        self.title_at = max(titles, key=headlines.__getitem__, default=int(np.argmax(headlines)))

    @property
    def is_title_in_article(self) -> bool:
        return self.has_title and dom.has_ancestor(self.blocks[self.title_at], "article")

    def tagged(self, *groups: str) -> Flags:
        """Flag the blocks whose tags are in these groups, such as "heading"."""
        return np.array([name in groups for name in (*_TAG_GROUPS, "")]).take(self.tag_groups)

    def says(self, *phrases: str) -> Flags:
        return np.asarray(self.phrases & phrase_bits(*phrases) > 0)

    def mean(self, values: Column | Flags) -> Column:
        """Turn one value for each block into one mean for each part, weighted by the blocks' sizes."""
        return self.parts.sum(values * self.sizes) / (self.part_sizes + 1e-3)

    def _holder(self, element: Element) -> int:
        """Return the number in the outline of an element, or of the nearest one around it."""
        while element not in self._numbers:
            element = element.getparent()
        return self._numbers[element]

    def _shares_within(self, elements: Iterable[Element], columns: Iterable[int], width: int) -> Table:
        """Return the share of each block's text that lies in these elements, each counted in its own column."""
        outline, sizes = self.outline, np.zeros((len(self.blocks), width))
        for element, column in zip(elements, map(int, columns), strict=True):
            holder = self._holder(element)
            start, end = outline.starts[holder], outline.ends[holder]
            if outline.elements[holder] is element:
                sizes[start:end, column] = np.inf
            elif start < end and outline.blocks[start] is outline.elements[holder]:
                text = dom.raw_text(element) if len(element) else element.text or ""
                sizes[start, column] += _size_of(" ".join(text.split()))
        return np.minimum(sizes / (self.sizes[:, None] + 1e-3), 1)

    def _blocks_saying(self, title: str, lengths: Indices) -> list[int]:
        letters = letters_of(title)
        alike = np.flatnonzero((lengths >= max(min(len(letters), 200), 1)) & (lengths <= len(title) + 10))
        return [at for at in alike.tolist() if letters and letters_of(self.texts[at]) == letters]


def _count_characters(texts: list[str], lengths: Indices) -> Indices:
    """Count the characters of each group in each text."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), dtype=np.uint32)
    width = len(_CHARACTERS) + 1
    cells = np.repeat(np.arange(len(texts)) * width, lengths) + _CHARACTER_GROUP.take(codes, mode="clip")
    return np.bincount(cells, minlength=len(texts) * width).reshape(-1, width)


def _target(address: str, own_site: str, own_page: str) -> int:
    """Return 0 for a link to the same site, 1 for one to another or to a file, and 2 for one that stays on the page."""
    if not address or address.startswith(("#", "javascript", own_page)):
        return 2
    if address.startswith(("tel:", "mailto:")) or address.endswith(_FILES):
        return 1
    return int(bool(own_site) and "//" in address[:8] and own_site not in address[:60])

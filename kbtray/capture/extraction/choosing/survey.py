"""This module measures a page's blocks, for both the scorer and the rules that follow it."""

import re
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.blocks import outline_of
from kbtray.capture.extraction.dom import Element, letters_of
from kbtray.capture.extraction.metadata import Metadata
from kbtray.capture.extraction.vocabulary import MANUAL_ADDRESS, PHRASES, ROLES, THREAD_ADDRESS, roles_of

# Each of these arrays has one value for each block, or one for each container.
Column = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

_PUNCTUATION = re.compile(r"[.,;!?](?: |$)|[。，；！？、]")
_UNNAMED = 2.0  # stands in `Survey.roles` for a role that no element around the block is named for


def size_of(text: str) -> int:
    """Return a text's size in bytes. A Chinese character counts as three letters, and says about as much."""
    return len(text.encode())


def group_numbers(keys: Iterable[Hashable]) -> Indices:
    """Return a number for each key, such that equal keys get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def running_sum(values: Column | Flags) -> Column:
    """Return the sum of the values before each position, and the total as one more item."""
    return np.concatenate([[0.0], np.cumsum(values)])


def span_of(flags: Flags) -> Flags:
    """Flag everything from the first flagged block to the last."""
    return np.asarray(np.maximum.accumulate(flags) & np.maximum.accumulate(flags[::-1])[::-1])


def _style(element: Element) -> tuple[str, str]:
    return element.tag, re.sub(r"\d+", "", element.get("class", "").strip().partition(" ")[0])


class Survey:
    """A Survey measures each block of a page, so that the article can be told from what surrounds it.

    Most measurements have one value for each block:

    - `texts`, `letters` and `edges` are its text, the letters of its opening, and its start and end in lower case.
    - `says[name]` is whether it contains one of the `PHRASES`.
    - `sizes` is its size in bytes, `marks` its count of punctuation, and `linked` the share of it that is links.
    - `prose` runs from 0 to 1, and is high for long, punctuated text without links.
    - `parents` is its container, and `levels` are its three nearest containers that hold more text.
    - `kinds` is a number that it shares with blocks of the same markup.
    - `roles[role]` is small if a small element around it is named for that role (see `_role_shares`).

    `starts` and `ends` give each container's range of blocks. `title_at` is the block that shows the title, or 0.
    """

    def __init__(self, body: Element, metadata: Metadata, url: str) -> None:
        self.metadata = metadata
        self.is_thread = metadata.is_thread or bool(THREAD_ADDRESS.search(url))
        self.is_manual = bool(MANUAL_ADDRESS.search(url))
        self.outline = outline_of(body)
        self.blocks = self.outline.blocks
        self.texts = [dom.text_of(block) for block in self.blocks]
        self.letters = [letters_of(text[:300]) for text in self.texts]
        self.edges = [(text[:120] + text[120:][-40:]).lower() for text in self.texts]
        self.says = {
            name: np.array([bool(phrase.search(edge)) for edge in self.edges])
            for name, phrase in PHRASES.items()
        }
        self.sizes = np.array([size_of(text) for text in self.texts], dtype=float)
        self.positions = np.arange(len(self.blocks))
        self.starts, self.ends = np.array(self.outline.starts), np.array(self.outline.ends)
        self.parents = np.array(self.outline.block_parents, dtype=np.intp)
        self.levels = self._wider_containers()
        self.kinds = self._alike_blocks()
        self.roles = dict(zip(ROLES, self._role_shares().T, strict=True))
        self.linked = np.where(self.roles["link"] < 0.1, 1, self.share_within("a"))
        self.marks = np.array([len(_PUNCTUATION.findall(text)) for text in self.texts], dtype=float)
        self.prose = (1 - self.linked) * np.minimum(self.marks / 2, 1) * np.minimum(self.sizes / 100, 1)
        title = letters_of(metadata.title)
        titles = [position for position, text in enumerate(self.letters) if title and text == title]
        self.has_title = bool(titles)
        self.title_at = min(titles, key=lambda position: self.blocks[position].tag != "h1", default=0)

    def tagged(self, *tags: str) -> Flags:
        return np.array([block.tag in tags for block in self.blocks], dtype=bool)

    def named(self, role: str) -> Flags:
        """Flag the blocks that lie in an element named for this role, however large that element is."""
        return np.asarray(self.roles[role] < _UNNAMED)

    def share_within(self, *tags: str) -> Column:
        """Return the share of each block's text that is inside these tags."""
        sizes = [sum(size_of(dom.text_of(part)) for part in block.iter(*tags)) for block in self.blocks]
        return np.asarray(np.minimum(np.array(sizes) / (self.sizes + 1e-6), 1))

    def sum_in_containers(self, values: Column | Flags) -> Column:
        """Turn one value for each block into one sum for each container."""
        running = running_sum(values)
        return np.asarray(running[self.ends] - running[self.starts])

    def mean_in_containers(self, values: Column | Flags) -> Column:
        """Turn one value for each block into one mean for each container, weighted by the blocks' sizes."""
        return self.sum_in_containers(values * self.sizes) / (self.sum_in_containers(self.sizes) + 1)

    def containers_around(self, *positions: int) -> Indices:
        """Return the containers that hold all of these blocks, outermost first."""
        return np.flatnonzero((self.starts <= min(positions)) & (max(positions) < self.ends))

    def inside(self, container: int) -> Flags:
        return np.asarray(
            (self.starts[container] <= self.positions) & (self.positions < self.ends[container])
        )

    def _wider_containers(self) -> list[Indices]:
        """Return each block's three nearest containers, passing over wrappers that add no text."""
        sizes = self.sum_in_containers(self.sizes)
        wider = np.zeros(len(sizes), dtype=np.intp)
        for number, parent in enumerate(self.outline.container_parents):
            wider[number] = parent if sizes[parent] > sizes[number] else wider[parent]
        nearest = np.where(sizes[self.parents] > self.sizes, self.parents, wider[self.parents])
        return [nearest, wider[nearest], wider[wider[nearest]]]

    def _alike_blocks(self) -> Indices:
        """Give one number to the blocks that one part of a template made, such as the paragraphs of every reply."""
        styles = [_style(container) for container in self.outline.containers]
        above = self.outline.container_parents
        return group_numbers(
            (_style(block), styles[parent], styles[above[parent]], styles[above[above[parent]]])
            for block, parent in zip(self.blocks, self.outline.block_parents, strict=True)
        )

    def _role_shares(self) -> Column:
        """Return, for each block and role, the share of the page's text in the nearest element named for that role.

        A name on an element that holds most of the page, as in class="has-sidebar", says little.
        """
        total = self.sizes.sum() + 1
        shares = self.sum_in_containers(self.sizes) / total
        inherited = np.full((len(shares), len(ROLES)), _UNNAMED)
        for number, container in enumerate(self.outline.containers[1:], 1):
            inherited[number] = inherited[self.outline.container_parents[number]]
            for role in roles_of(container):
                inherited[number, role] = shares[number]
        roles = inherited[self.parents]
        for position, block in enumerate(self.blocks):
            is_wrapper = block.tag == "run" and len(block) == 1 and not block.text and block[0].tag != "a"
            for role in roles_of(block[0] if is_wrapper else block):
                roles[position, role] = self.sizes[position] / total
        return roles

"""This module shows an lxml tree to markdownify as the BeautifulSoup tree that it expects.

WORKAROUND: BeautifulSoup takes a kilobyte of memory for each element, so only one block is converted at a time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bs4.element import NavigableString, Tag

from kbtray.capture.extraction.dom import BLOCK_TAGS, Element


class LazyTag(Tag):
    """A LazyTag shows an lxml element to markdownify as a BeautifulSoup tag, and fills a block only while it is
    converted.

    A block has its contents only inside `opened`. An inline element has them from the start, since its neighbours
    look at them.
    """

    def __init__(self, element: Element) -> None:
        super().__init__(name=element.tag, attrs=dict(element.items()))
        self.element = element
        if element.tag not in BLOCK_TAGS:
            self._fill()

    @contextmanager
    def opened(self) -> Iterator[None]:
        if self.name in BLOCK_TAGS:
            self._fill()
        yield
        if self.name in BLOCK_TAGS:
            self.contents = []

    def find_parent(self, *_: Any, **__: Any) -> None:
        """Return None without searching the ancestors.

        WORKAROUND: markdownify searches for a <pre> around every element, and cleaning has left no element in one.
        """

    def _fill(self) -> None:
        nodes: list[Any] = [NavigableString(self.element.text)] if self.element.text else []
        for child in self.element:
            nodes += [LazyTag(child), NavigableString(child.tail)] if child.tail else [LazyTag(child)]
        for previous, node in zip([None, *nodes], nodes, strict=False):
            node.setup(parent=self, previous_sibling=previous)
        self.contents = nodes

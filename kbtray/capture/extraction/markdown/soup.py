"""Shows an lxml tree to markdownify, which reads BeautifulSoup's, one block at a time.

A whole page as a soup takes a kilobyte for each element.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bs4.element import NavigableString, Tag

from kbtray.capture.extraction.dom import BLOCK_TAGS, Element


class LazyTag(Tag):
    """A block has its contents only while it is open. Other elements have theirs for their neighbours to see."""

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
        """markdownify searches for a <pre> around every element, and the clean-up has left none in one."""

    def _fill(self) -> None:
        nodes: list[Any] = [NavigableString(self.element.text)] if self.element.text else []
        for child in self.element:
            nodes += [LazyTag(child), NavigableString(child.tail)] if child.tail else [LazyTag(child)]
        for previous, node in zip([None, *nodes], nodes, strict=False):
            node.setup(parent=self, previous_sibling=previous)
        self.contents = nodes

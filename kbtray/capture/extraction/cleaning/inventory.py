"""This module lets many rules find elements by class or attribute without each searching the whole tree."""

from collections import defaultdict
from functools import cached_property

from kbtray.capture.extraction.dom import Element


class Inventory:
    """An Inventory files the elements under a root as they were when it was first asked.

    An element that it returns may since have been changed or taken out of the tree.
    """

    def __init__(self, root: Element) -> None:
        self.root = root

    def named(self, *words: str) -> list[Element]:
        """Return the elements whose `class`, in lower case, contains one of these words. They are in page order."""
        present = [word for word in words if word in self._all_classes]
        if not present:
            return []
        return self._in_order(
            [positions for word in present for name, positions in self._by_class if word in name]
        )

    def having(self, *attributes: str) -> list[Element]:
        """Return the elements that have one of these attributes, in page order."""
        return self._in_order([self._by_attribute[name] for name in attributes if name in self._by_attribute])

    def holds(self, element: Element) -> bool:
        """Tell whether an element is still in the tree."""
        return self.root in element.iterancestors()

    def _in_order(self, positions: list[list[int]]) -> list[Element]:
        return [self._elements[position] for position in sorted(set().union(*positions))]

    @cached_property
    def _elements(self) -> list[Element]:
        return list(self.root.iterdescendants())

    @cached_property
    def _by_class(self) -> list[tuple[str, list[int]]]:
        filed = defaultdict(list)
        for position, element in enumerate(self._elements):
            if name := element.get("class"):
                filed[name].append(position)
        return [(name.lower(), positions) for name, positions in filed.items()]

    @cached_property
    def _all_classes(self) -> str:
        return "\n".join(name for name, _ in self._by_class)

    @cached_property
    def _by_attribute(self) -> dict[str, list[int]]:
        filed = defaultdict(list)
        for position, element in enumerate(self._elements):
            for name in element.keys():  # noqa: SIM118
                filed[name].append(position)
        return filed


def with_attribute(root: Element, name: str) -> list[Element]:
    """Return the elements that have an attribute. For a single attribute, this is quicker than an Inventory."""
    return [value.getparent() for value in root.xpath(f"descendant::*/@{name}")]

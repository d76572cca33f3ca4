"""This module groups a page's blocks into a tree of parts, and carries values between blocks and parts."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbtray.capture.extraction.choosing.outline import Outline
from kbtray.capture.extraction.vocabulary import roles_of

# Each of these arrays has one item for each block, or one for each part. A Table's items are rows.
Column = NDArray[np.floating[Any]]
Table = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

_STYLE = re.compile(r"\s*[^\s\d]*")  # the first class, up to any serial number


def group_numbers(keys: Iterable[Hashable]) -> Indices:
    """Return a number for each key, such that equal keys get the same number."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def running_sum(values: NDArray[Any]) -> Column:
    """Return the sum of the items before each position, and the total as one more item."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, out=sums[1:])
    return sums


def span_of(flags: Flags) -> Flags:
    """Flag everything from the first flagged item to the last."""
    return np.asarray(np.maximum.accumulate(flags) & np.maximum.accumulate(flags[::-1])[::-1])


class Parts:
    """A part is one block, or an element that holds several, together with any wrappers that hold nothing more.

    Parts are numbered in reading order, and part 0 is the whole page. Each attribute has one item for each part:

    - `parents` is the part around it, and `starts` and `ends` give its range of blocks.
    - `roles` has a bit for each role that one of its elements is named for.
    - `templates` is a number that it shares with parts of the same markup, such as every reply's body.
    - `alike` is how many parts have that number.
    - `has_class` tells whether one of its elements has a class, which authors' own markup seldom does.

    `leaves` has the part of each block, and `of_elements` that of each element of the outline.
    """

    def __init__(self, outline: Outline) -> None:
        starts, ends, parents = map(np.array, (outline.starts, outline.ends, outline.parents))
        is_filled = ends > starts
        is_outermost = is_filled & ((starts != starts[parents]) | (ends != ends[parents]))
        is_outermost[0] = True
        outermost = np.flatnonzero(is_outermost)
        self.of_elements: Indices = np.cumsum(is_outermost) - 1
        self.starts: Indices = starts[outermost]
        self.ends: Indices = ends[outermost]
        self.parents: Indices = self.of_elements[parents[outermost]]
        self.leaves: Indices = np.flatnonzero(self.ends - self.starts == 1)
        self.count = len(outermost)

        # A body's classes describe the layout of the whole page, as in "has-sidebar", so they are left out.
        roles = np.array([0, *map(roles_of, outline.elements[1:])])
        self.roles: Indices = np.bitwise_or.reduceat(roles * is_filled, outermost)
        classes = [element.get("class", "") for element in outline.elements]
        self.has_class: Flags = np.logical_or.reduceat(is_filled & list(map(bool, classes)), outermost)
        short = {name: _STYLE.findall(name)[0] for name in set(classes)}
        styles = group_numbers(
            zip((each.tag for each in outline.elements), map(short.get, classes), strict=True)
        )
        innermost = np.maximum.reduceat(np.arange(len(styles)) * is_filled, outermost)
        lineage = (innermost, outermost, parents[outermost], parents[parents[outermost]])
        self.templates = group_numbers(zip(*(styles[each].tolist() for each in lineage), strict=True))
        self.alike: Indices = np.bincount(self.templates)[self.templates]

    def sum(self, values: NDArray[Any]) -> Column:
        """Turn one item for each block into one sum for each part."""
        running = running_sum(values)
        return np.asarray(running[self.ends] - running[self.starts])

    def spread(self, values: NDArray[Any]) -> Column:
        """Give each block the sum of the items of all the parts that it lies in."""
        places = np.nonzero(values)
        changes = np.zeros((len(self.leaves) + 1, *values.shape[1:]))
        np.add.at(changes, (self.starts[places[0]], *places[1:]), values[places])
        np.subtract.at(changes, (self.ends[places[0]], *places[1:]), values[places])
        return np.cumsum(changes[:-1], axis=0)

    def named(self, role_bits: int) -> Flags:
        return np.asarray(self.roles & role_bits > 0)

    def holding(self, block: int) -> Flags:
        return np.asarray((self.starts <= block) & (block < self.ends))

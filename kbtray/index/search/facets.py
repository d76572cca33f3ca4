"""This module works out which documents a query's filters choose. A facet is a value to filter by, such as a tag."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kbtray.index.search.columns import Columns
from kbtray.index.search.filters import Filter
from kbtray.index.storage.segments import Numbers
from kbtray.text.folding import fold

_MOST_KEPT = 16


class Facets:
    """Facets works out which of some documents pass a query's filters, such as `tag:` and `site:`.

    It keeps its answers, since each keystroke asks again.
    """

    def __init__(self, columns: Columns, doc_ids: Numbers) -> None:
        self._columns = columns
        self._doc_ids = doc_ids
        self._chosen: dict[Filter, Numbers] = {}
        self._values: dict[str, dict[str, str]] = {}

    def allowed(self, filters: Sequence[Filter]) -> Numbers:
        """Return, for each document, whether it passes all the filters.

        A note has one site, type and status, so any of several of those will do. Several tags must all be there.
        """
        allowed = np.ones(len(self._doc_ids), bool)
        for one in filters:
            if one.is_negated:
                allowed &= ~self.chosen(one)
            elif one.name in ("site", "type", "status"):
                alike = [other for other in filters if other.name == one.name and not other.is_negated]
                allowed &= np.any([self.chosen(other) for other in alike], axis=0)
            elif one.name:
                allowed &= self.chosen(one)
        return allowed

    def chosen(self, by: Filter) -> Numbers:
        """Return, for each document, whether it has what the filter names, even if the filter is negated."""
        if by not in self._chosen:
            if len(self._chosen) > _MOST_KEPT:
                self._chosen.clear()
            self._chosen[by] = self._choose(by)
        return self._chosen[by]

    def among(self, doc_ids: Numbers | Sequence[int]) -> Numbers:
        """Return, for each document, whether it has one of these ids."""
        by_id = np.zeros(self._columns.id_limit(), bool)
        by_id[doc_ids] = True
        return by_id.take(self._doc_ids)

    def values(self, name: str) -> dict[str, str]:
        """Return each value of this facet with its folded form, the most used first."""
        if name not in self._values:
            self._values[name] = {value: fold(value) for value in self._columns.facet(name).uses()}
        return self._values[name]

    @cached_property
    def times(self) -> Numbers:
        """Return each document's date as a Unix time."""
        return self._columns.numbers("time").take(self._doc_ids)

    def _choose(self, by: Filter) -> Numbers:
        if by.name in ("before", "after"):
            return self.times < by.time if by.name == "before" else self.times >= by.time
        return self.among(self._columns.facet(by.name).ids_with(by.value))

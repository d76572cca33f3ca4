"""This module works out which documents a query's filters choose. A facet is a value to filter by, such as a tag."""

import json
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kbtray.index.search.filters import Filter
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database
from kbtray.text.folding import fold

_MOST_KEPT = 16
_TIMES = "SELECT json_group_array(id), json_group_array(CAST(time AS INTEGER)) FROM docs"


class Facets:
    """Facets works out which of the indexed notes pass a query's filters, such as `tag:` and `site:`.

    It keeps its answers, since each keystroke asks again.
    """

    def __init__(self, db: Database, doc_ids: Numbers) -> None:
        self._db = db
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

    def values(self, name: str) -> dict[str, str]:
        """Return each value of this facet with its folded form, the most used first."""
        if name not in self._values:
            sql = "SELECT value FROM facets WHERE name = ? GROUP BY value ORDER BY count(*) DESC, value"
            self._values[name] = {value: fold(value) for value in self._db.column(sql, name)}
        return self._values[name]

    @cached_property
    def times(self) -> Numbers:
        """Return each document's date as a Unix time."""
        ids, times = map(json.loads, self._db.rows(_TIMES)[0])
        by_id = np.zeros(max(self._doc_ids.max(initial=0), *ids, 0) + 1)
        by_id[ids] = times
        return by_id[self._doc_ids]

    def _choose(self, by: Filter) -> Numbers:
        if by.name in ("before", "after"):
            return self.times < by.time if by.name == "before" else self.times >= by.time
        values = [by.value]
        if by.name in ("tag", "site"):
            values = [value for value, folded in self.values(by.name).items() if by.accepts(folded)]
        sql = "SELECT json_group_array(id) FROM facets WHERE name = ? AND value IN (SELECT value FROM json_each(?))"
        return np.isin(self._doc_ids, json.loads(self._db.value(sql, by.name, json.dumps(values))))

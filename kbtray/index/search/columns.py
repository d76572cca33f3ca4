"""This module holds in arrays what filters, orders and counts need to know of every note.

Reading one such column of a large index takes tens of milliseconds, which is too long to repeat after each edit. So
the database logs which documents have changed, and only those are read again. A column never changes once it is
made, so any thread may use it without a lock.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kbtray.index.search.filters import filters_accepting
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database
from kbtray.text.folding import fold
from kbtray.vault.tags import tag_name

T = TypeVar("T")

_MOST_CHANGES = 3_000  # After more changes than this, reading the whole column again is quicker.
_AMONG = "id IN (SELECT value FROM json_each(?))"
_VERSION = "SELECT file, (SELECT coalesce(max(revision), 0) FROM changes) FROM state"
_NO_IDS = np.empty(0, np.int32)


@dataclass(frozen=True)
class FacetColumn:
    """A FacetColumn says which documents have which values of one facet, such as `tag`.

    `ids` and `codes` are parallel, with an entry for each value that a document has.
    """

    name: str
    ids: Numbers = field(default_factory=_NO_IDS.copy)
    codes: Numbers = field(default_factory=_NO_IDS.copy)
    values: dict[str, int] = field(default_factory=dict)  # each value as it is written, with its code
    accepted: dict[str, tuple[int, ...]] = field(default_factory=dict)  # the codes of each filter value

    def codes_for(self, filter_value: str) -> list[int]:
        """Return the codes of the values that a filter chooses. `tag:c++` also means the `Cpp` that kbtray wrote."""
        spellings = {filter_value, fold(tag_name(filter_value))} if self.name == "tag" else {filter_value}
        return list({code for spelling in spellings for code in self.accepted.get(spelling, ())})

    def ids_with(self, filter_value: str) -> Numbers:
        is_wanted = np.zeros(len(self.values), bool)
        is_wanted[self.codes_for(filter_value)] = True
        found: Numbers = self.ids[is_wanted.take(self.codes)]
        return found

    def uses(self) -> dict[str, int]:
        """Return each value that some document has, with the number that have it, the most used first."""
        counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        used = [(value, count) for value, count in zip(self.values, counts, strict=True) if count]
        return dict(sorted(used, key=lambda pair: (-pair[1], pair[0])))


class _Kept(NamedTuple):
    file: int  # tells the database from one that has replaced it
    revision: int
    column: Any


class Columns:
    """Columns gives out the index's columns as the calling thread's transaction sees them."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._kept: dict[str, _Kept] = {}

    def numbers(self, name: str) -> Numbers:
        """Return a numeric column of the table `docs` as whole numbers, with a place for each document id."""
        return self.followed(f"numbers {name}", partial(self._numbers, name))

    def ordered(self, by: str) -> Numbers:
        """Return the ids of all documents, sorted by a column of the table `docs` and then by their keys."""
        return self.followed(f"ordered {by}", partial(self._ordered, by))

    def facet(self, name: str) -> FacetColumn:
        column: FacetColumn = self.followed(f"facet {name}", partial(self._facet, name))
        return column

    def id_limit(self) -> int:
        """Return a number that is higher than every id which a document has had."""
        return int(self._db.value("SELECT max(id) FROM changes") or 0) + 1

    def forget(self) -> None:
        self._kept.clear()

    def followed(self, name: str, read: Callable[[T | None, list[int]], T]) -> T:
        """Return a column, or anything else that is made from the documents, as it is now.

        If some have changed, `read` is given its earlier state and their ids. It is given None to make it afresh.
        """
        ((file, revision),) = self._db.rows(_VERSION)
        kept, before, changed = self._kept.get(name), None, []
        if kept and kept.file == file and 0 <= revision - kept.revision <= _MOST_CHANGES:
            before = kept.column
            changed = self._db.column("SELECT id FROM changes WHERE revision > ?", kept.revision)
        column: T = read(before, changed) if before is None or changed else before
        self._kept[name] = _Kept(file, revision, column)
        return column

    def _numbers(self, name: str, before: Numbers | None, changed: list[int]) -> Numbers:
        sql = f"SELECT group_concat(id), group_concat(CAST({name} AS INTEGER)) FROM docs"
        (row,) = (
            self._db.rows(sql)
            if before is None
            else self._db.rows(f"{sql} WHERE {_AMONG}", json.dumps(changed))
        )
        column = np.zeros(self.id_limit(), np.int64)
        if before is not None:
            column[: len(before)] = before
        column[_parsed(row[0])] = _parsed(row[1], np.int64)
        return column

    def _ordered(self, by: str, before: Numbers | None, changed: list[int]) -> Numbers:
        if before is None:
            return _parsed(
                self._db.value(f"SELECT group_concat(id) FROM (SELECT id FROM docs ORDER BY {by}, key)")
            )
        others = before[~np.isin(before, changed)]
        places = np.zeros(self.id_limit(), np.int32)
        places[others] = np.arange(len(others))
        places[0] = len(others)  # No document has the id 0, which here stands for the end.
        # Each changed document goes before the one that follows it. Going backwards, that one's place is known.
        sql = f"""SELECT id, coalesce(
                (SELECT id FROM docs WHERE {by} = own.{by} AND key > own.key ORDER BY key LIMIT 1),
                (SELECT id FROM docs WHERE {by} > own.{by} ORDER BY {by}, key LIMIT 1), 0)
            FROM docs own WHERE {_AMONG} ORDER BY {by}, key"""
        rows = self._db.rows(sql, json.dumps(changed))
        for doc_id, following in reversed(rows):
            places[doc_id] = places[following]
        ids = np.array([doc_id for doc_id, _ in rows], np.int32)
        return np.insert(others, places[ids], ids)

    def _facet(self, name: str, before: FacetColumn | None, changed: list[int]) -> FacetColumn:
        if before is None:
            before, source, among = FacetColumn(name), "facets WHERE", []
        else:
            source, among = f"facets INDEXED BY facets_by_note WHERE {_AMONG} AND", [json.dumps(changed)]
        sql = f"SELECT value, count(*), group_concat(id) FROM {source} name = ? GROUP BY value"
        rows = self._db.rows(sql, *among, name)
        values, added = dict(before.values), defaultdict[str, list[int]](list)
        for value in (row[0] for row in rows if row[0] not in values):
            values[value] = code = len(values)
            for filter_value in filters_accepting(name, fold(value)):
                added[filter_value].append(code)
        accepted = before.accepted | {
            key: (*before.accepted.get(key, ()), *new) for key, new in added.items()
        }
        stays = ~np.isin(before.ids, changed)
        ids = _parsed(",".join(row[2] for row in rows))
        codes = np.array([values[row[0]] for row in rows], np.int32).repeat([row[1] for row in rows])
        return FacetColumn(
            name, np.append(before.ids[stays], ids), np.append(before.codes[stays], codes), values, accepted
        )


def _parsed(numbers: str | None, kind: type[np.integer[Any]] = np.int32) -> Numbers:
    """Return the numbers that SQLite has joined with commas. Fetching them as rows takes five times as long."""
    return np.fromstring(numbers or "", kind, sep=",")

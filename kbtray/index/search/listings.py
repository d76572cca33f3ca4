"""This module lists all the notes that a query matches, in any order, as the keys by which their rows are read."""

import json
from collections.abc import Collection, Sequence

import msgspec
import numpy as np

from kbtray.index.search import hits, snippets
from kbtray.index.search.columns import Columns
from kbtray.index.search.facets import Facets
from kbtray.index.search.filters import Filter
from kbtray.index.search.highlighted import first_highlights
from kbtray.index.search.matching import Matching
from kbtray.index.search.query import Query
from kbtray.index.search.results import Hit, Listing, Order
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database

HIGHLIGHTED = Filter("has", "highlights", False)
_IN = "IN (SELECT value FROM json_each(?))"
_SORTING = {  # the column of the table `docs`, and the step in which to go through it
    Order.BEST: ("time", -1),
    Order.NEWEST: ("time", -1),
    Order.OLDEST: ("time", 1),
    Order.TITLE: ("sorting_title", 1),
    Order.LONGEST: ("reading_seconds", -1),
    Order.SHORTEST: ("reading_seconds", 1),
}


def by_filters(columns: Columns, query: Query, order: Order, among: list[int] | None) -> Listing:
    """List every note that passes the query's filters, short pages too. `among` holds document ids."""
    doc_ids = _in_order(columns, order)
    facets = Facets(columns, doc_ids)
    allowed = facets.allowed(query.filters)
    if among is not None:
        allowed &= facets.among(among)
    keys = columns.numbers("key").take(doc_ids[allowed])
    return Listing(keys, is_complete=True, shows_highlights=HIGHLIGHTED in query.filters)


def by_words(snapshot: Snapshot, matching: Matching, order: Order, limit: int) -> Listing:
    """List the first matches. One more than the limit is looked for, to know whether they are all."""
    columns, question = snapshot.columns, matching.question
    if order is Order.BEST:
        scores = matching.best(limit + 1, is_first_page=True)
    else:
        doc_ids, precedence = _in_order(columns, order), np.zeros(columns.id_limit(), np.int32)
        precedence[doc_ids] = np.arange(len(doc_ids), 0, -1)
        scores = dict.fromkeys(matching.in_order(precedence.take(snapshot.doc_ids), limit + 1), 0)
    numbers = list(scores)
    keys = columns.numbers("key").take(snapshot.doc_ids[numbers[:limit]])
    by_key = dict(zip(keys.tolist(), scores.values(), strict=False))
    is_complete = len(numbers) <= limit and not matching.was_cut_short
    guesses = frozenset(
        key for key, number in zip(by_key, numbers, strict=False) if number in matching.guesses
    )
    return Listing(
        keys,
        is_complete,
        matching.sought(numbers),
        problem=question.problem,
        searched_instead=question.searched_instead,
        plain_filters=question.query.plain_filters,
        scores=by_key,
        guesses=guesses,
    )


def rows(db: Database, listing: Listing, keys: Sequence[int]) -> dict[int, Hit]:
    """Return the hits of the notes that still exist, in the order of their keys."""
    if listing.words:
        texts = db.rows(
            f"SELECT id, folded FROM docs JOIN texts USING (id) WHERE key {_IN}", json.dumps(keys)
        )
        found = hits.with_snippets(db, texts, listing.sought).values()
        by_key = {
            hit.key: msgspec.structs.replace(
                hit, score=listing.scores.get(hit.key, 0), is_guess=hit.key in listing.guesses
            )
            for hit in found
        }
    else:
        by_key = {hit.key: hit for hit in hits.listed(db, f"WHERE key {_IN}", json.dumps(keys))}
    for key, text in first_highlights(db, keys).items() if listing.shows_highlights else ():
        if key in by_key:
            by_key[key] = msgspec.structs.replace(by_key[key], snippet=snippets.excerpt(text, 0)[0])
    return {key: by_key[key] for key in keys if key in by_key}


def paths_of(db: Database, keys: Sequence[int]) -> dict[int, str]:
    by_key = dict(db.rows(f"SELECT key, path FROM docs WHERE key {_IN}", json.dumps(keys)))
    return {key: by_key[key] for key in keys if key in by_key}


def ids_of(db: Database, paths: Collection[str]) -> list[int]:
    return db.column(f"SELECT id FROM docs WHERE path {_IN}", json.dumps(list(paths)))


def _in_order(columns: Columns, order: Order) -> Numbers:
    column, step = _SORTING[order]
    return columns.ordered(column)[::step]

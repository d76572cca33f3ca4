"""This module counts the notes in each of the library's lists."""

from datetime import date, timedelta

import numpy as np

from kbtray.index.search.columns import Columns, FacetColumn
from kbtray.index.search.facets import Facets
from kbtray.index.search.query import Query
from kbtray.index.search.results import Counts
from kbtray.text.folding import fold


def count_lists(columns: Columns, today: date) -> Counts:
    """Return how many notes each list has. It must be called within a transaction."""
    doc_ids = columns.ordered("time")
    facets = Facets(columns, doc_ids)

    def count(query: str) -> int:
        return int(np.count_nonzero(facets.allowed(Query.parse(query).filters)))

    return Counts(
        total=len(doc_ids),
        unread=count("is:unread"),
        today=count(f"after:{today}"),
        this_week=count(f"after:{today - timedelta(days=today.weekday())}"),
        starred=count("is:starred"),
        highlighted=count("has:highlights"),
        short_pages=count("status:review"),
        tags=_by_value(columns.facet("tag"), with_parents=True),
        sites=_by_value(columns.facet("site")),
        types=_by_value(columns.facet("type")),
    )


def _by_value(column: FacetColumn, *, with_parents: bool = False) -> dict[str, int]:
    """Return each value in use, in its commonest spelling, with the number of notes that a filter for it chooses."""
    uses = column.uses()
    spellings: dict[str, str] = {}
    for value in uses:
        parts = value.lstrip("#").split("/") if with_parents else [value]
        spelled = ""
        for depth, part in enumerate(parts):
            # A nested tag takes its parent's spelling, so that the two stand in one branch of a tree.
            spelled = f"{spelled}/{part}" if depth else part
            spelled = spellings.setdefault(fold(spelled), spelled)
    by_code = column.ids[np.argsort(column.codes, kind="stable")]
    ends = [0, *np.cumsum(np.bincount(column.codes, minlength=len(column.values))).tolist()]

    def count(codes: list[int]) -> int:
        if len(codes) == 1:
            return int(ends[codes[0] + 1] - ends[codes[0]])
        ids = np.sort(np.concatenate([by_code[ends[code] : ends[code + 1]] for code in codes]))
        return int(np.count_nonzero(np.diff(ids, prepend=0)))

    counts = [(spelled, count(column.codes_for(folded))) for folded, spelled in spellings.items() if folded]
    return dict(sorted(counts, key=lambda pair: (-pair[1], pair[0])))

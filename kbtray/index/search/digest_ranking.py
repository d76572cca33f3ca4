"""This module places digests among the results. A digest repeats the best of other notes, and would outrank them."""

import itertools
import json
import math
import re
from collections.abc import Callable, Iterable

import numpy as np

from kbtray.index.search.filters import Filter
from kbtray.index.search.snapshot import Snapshot
from kbtray.text.folding import fold

DIGESTS = Filter("type", "digest", False)


def with_digests_last(
    snapshot: Snapshot,
    found: Iterable[tuple[int, float]],
    typed: str,
    limit: int,
    may_list: Callable[[int], bool],
    kept_places: int,
) -> dict[int, float]:
    """Take the best of the scored documents, with the digests after the notes unless the query names one.

    When there are notes enough to fill the list, its last `kept_places` still go to the digests that beat them.
    """
    is_digest = snapshot.having(DIGESTS)
    if not is_digest.any():
        return dict(itertools.islice(found, limit))
    notes: dict[int, float] = {}
    digests: dict[int, float] = {}
    for number, score in found:
        (digests if is_digest[number] else notes)[number] = score
        if len(notes) >= limit:
            break
    named = list(filter(may_list, _named(snapshot, typed, notes)))
    others = [number for number in digests if number not in named]
    places = limit - min(len(others), kept_places)
    # The scores follow the new order, since callers sort by them.
    highest, lowest = max((digests | notes).values(), default=1), min(notes.values(), default=math.inf)
    listed = [*((number, highest) for number in named), *notes.items()][:places]
    listed += [(number, min(digests[number], lowest)) for number in others]
    return dict(listed[:limit])


def _named(snapshot: Snapshot, typed: str, notes: Iterable[int]) -> list[int]:
    """Find the digests whose title is the query, or else starts with a query that none of these notes holds."""
    titles, letters = _titles(snapshot), _letters(typed)
    if whole := [number for number, title in titles.items() if letters and _letters(title) == letters]:
        return whole
    begun = [number for number, title in titles.items() if title.startswith(typed)]
    return [] if begun and any(snapshot.texts.holds(number, typed) for number in notes) else begun


def _titles(snapshot: Snapshot) -> dict[int, str]:
    """Return each digest's folded title, the newest first."""
    digests = np.flatnonzero(snapshot.having(DIGESTS))
    numbers = dict(zip(snapshot.doc_ids[digests].tolist(), digests.tolist(), strict=True))
    sql = "SELECT id, title FROM docs WHERE id IN (SELECT value FROM json_each(?)) ORDER BY time DESC"
    rows = snapshot.db.rows(sql, json.dumps(list(numbers)))
    return {numbers[doc_id]: fold(title) for doc_id, title in rows}


def _letters(folded: str) -> str:
    return re.sub(r"\W", "", folded)

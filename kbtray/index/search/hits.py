"""This module turns documents into the hits that the user is shown, each with its snippet."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from kbtray.index.search import snippets
from kbtray.index.search.results import Hit, Sought
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.documents import Marks
from kbtray.storage.database import Database
from kbtray.text import moments

_COLUMNS = "id, path, time, key, marks, hit"
_HIT, _MARKS = msgspec.json.Decoder(Hit), msgspec.json.Decoder(Marks)


def describe(
    snapshot: Snapshot, scores: Mapping[int, float], sought: Sought, guesses: Collection[int] = ()
) -> list[Hit]:
    """Return a hit for each scored document, in the same order."""
    numbers = dict(zip(snapshot.doc_ids[list(scores)].tolist(), scores, strict=True))
    found = with_snippets(snapshot.db, snapshot.texts.all_folded(scores).items(), sought)
    return [
        msgspec.structs.replace(found[doc_id], score=scores[number], is_guess=number in guesses)
        for doc_id, number in numbers.items()
    ]


def with_snippets(db: Database, folded_texts: Iterable[tuple[int, str]], sought: Sought) -> dict[int, Hit]:
    """Return by id a hit for each of these ids and texts, with a snippet of what was sought."""
    offsets, seconds = {}, {}
    for doc_id, folded in folded_texts:
        nearest = sought.nearest.get(doc_id, (0, 0))
        offsets[doc_id] = snippets.best_offset(folded, sought.phrases, sought.words, nearest)
        seconds[doc_id] = moments.seconds_near(folded, offsets[doc_id])
    starts = {doc_id: max(offset - snippets.BEFORE, 0) for doc_id, offset in offsets.items()}
    sql = f"""WITH wanted AS (SELECT CAST(key AS INTEGER) AS id, value AS start FROM json_each(?))
        SELECT {_COLUMNS}, headings, substr(text, start + 1, {snippets.BEFORE + snippets.AFTER})
        FROM wanted CROSS JOIN docs USING (id) JOIN cards USING (id) JOIN texts USING (id)"""
    found = {}
    for *row, stored, stretch in db.rows(sql, json.dumps(starts)):
        offset = offsets[doc_id := row[0]]
        headings = snippets.read_headings(stored)
        snippet, opening = snippets.labelled_excerpt(stretch, starts[doc_id], offset, headings)
        heading = snippets.heading_at(headings, offset)
        found[doc_id] = _hit(row, seconds[doc_id], heading=heading, snippet=snippet, passage=opening)
    return found


def listed(db: Database, clause: str, value: object) -> list[Hit]:
    """Return the notes that a clause of SQL picks, each with its opening as its snippet."""
    return list(map(_hit, db.rows(f"SELECT {_COLUMNS} FROM docs JOIN cards USING (id) {clause}", value)))


def _hit(row: Sequence[Any], seconds: int | None = None, **more: object) -> Hit:
    """Return a row's hit. `seconds` is the time of the transcript's paragraph that its snippet is from, if any."""
    _, path, time, key, marks, stored = row
    hit = _HIT.decode(stored)
    moment = f"{hit.moment}{seconds}" if hit.moment and seconds is not None else ""
    return _MARKS.decode(marks).on(hit, path=path, time=time, key=key, moment=moment, **more)

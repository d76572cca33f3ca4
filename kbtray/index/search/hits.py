"""This module turns documents into the hits that the user is shown, each with its snippet."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec

from kbtray.index.search import snippets
from kbtray.index.search.results import Hit, Sought
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.documents import Marks
from kbtray.storage.database import Database

_COLUMNS = "id, path, time, key, marks, hit"
_HIT, _MARKS = msgspec.json.Decoder(Hit), msgspec.json.Decoder(Marks)


def describe(
    snapshot: Snapshot, scores: Mapping[int, float], sought: Sought, guesses: Collection[int] = ()
) -> list[Hit]:
    """Return a hit for each scored document, in the same order."""
    doc_ids = snapshot.doc_ids[list(scores)].tolist()
    found = with_snippets(snapshot.db, "id", doc_ids, sought)
    return [
        msgspec.structs.replace(found[doc_id], score=score, is_guess=number in guesses)
        for doc_id, (number, score) in zip(doc_ids, scores.items(), strict=True)
    ]


def with_snippets(db: Database, column: str, values: Collection[int], sought: Sought) -> dict[int, Hit]:
    """Return by id the documents that have these values in a column, each with a snippet of what was sought."""
    sql = f"""SELECT {_COLUMNS}, headings, folded, text FROM docs JOIN cards USING (id) JOIN texts USING (id)
        WHERE {column} IN (SELECT value FROM json_each(?))"""
    found = {}
    for *row, headings, folded, text in db.rows(sql, json.dumps(list(values))):
        nearest = sought.nearest.get(row[0], (0, 0))
        offset = snippets.best_offset(folded, sought.phrases, sought.words, nearest)
        heading = snippets.heading_at(snippets.read_headings(headings), offset)
        snippet, opening = snippets.excerpt(text, offset)
        found[row[0]] = _hit(row, heading=heading, snippet=snippet, passage=opening)
    return found


def listed(db: Database, clause: str, value: object) -> list[Hit]:
    """Return the notes that a clause of SQL picks, each with its opening as its snippet."""
    return list(map(_hit, db.rows(f"SELECT {_COLUMNS} FROM docs JOIN cards USING (id) {clause}", value)))


def _hit(row: Sequence[Any], **more: object) -> Hit:
    _, path, time, key, marks, stored = row
    return _MARKS.decode(marks).on(_HIT.decode(stored), path=path, time=time, key=key, **more)

"""This module turns documents into the hits that the user is shown, each with its snippet."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from kbtray.index.search import snippets
from kbtray.index.search.results import Hit, Sought
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.documents import Marks
from kbtray.storage.database import Database
from kbtray.text import moments

_COLUMNS = "id, path, time, key, marks, hit"
_PARAGRAPH = 2000  # No paragraph of a transcript has so many characters.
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
    offsets = {
        doc_id: snippets.best_offset(folded, sought.phrases, sought.words, sought.nearest.get(doc_id, (0, 0)))
        for doc_id, folded in folded_texts
    }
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
        moment = partial(_moment, db, doc_id, offset)
        found[doc_id] = _hit(row, moment, heading=heading, snippet=snippet, passage=opening)
    return found


def listed(db: Database, clause: str, value: object) -> list[Hit]:
    """Return the notes that a clause of SQL picks, each with its opening as its snippet."""
    return list(map(_hit, db.rows(f"SELECT {_COLUMNS} FROM docs JOIN cards USING (id) {clause}", value)))


def _moment(db: Database, doc_id: int, offset: int, stem: str) -> str:
    """Return the address that plays a recording from this offset of its note's text, if that is in the transcript."""
    start = max(offset - _PARAGRAPH, 0)
    stretch = db.value("SELECT substr(text, ?, ?) FROM texts WHERE id = ?", start + 1, 2 * _PARAGRAPH, doc_id)
    seconds = moments.seconds_near(stretch, offset - start)
    return "" if seconds is None else f"{stem}{seconds}"


def _hit(row: Sequence[Any], moment: Callable[[str], str] = lambda stem: "", **more: object) -> Hit:
    """Return a row's hit. The index holds only the stem of its moments, which `moment` completes."""
    _, path, time, key, marks, stored = row
    hit = _HIT.decode(stored)
    return _MARKS.decode(marks).on(
        hit, path=path, time=time, key=key, moment=hit.moment and moment(hit.moment), **more
    )

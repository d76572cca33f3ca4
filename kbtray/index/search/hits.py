"""This module turns documents into the hits that the user is shown, each with its snippet."""

import json
from collections.abc import Mapping, Sequence

from kbtray.index.search import snippets
from kbtray.index.search.results import Hit
from kbtray.index.search.snapshot import Snapshot
from kbtray.storage.database import Database

_COLUMNS = "path, title, kind, status, source, time"


def describe(
    snapshot: Snapshot,
    scores: Mapping[int, float],
    phrases: Sequence[str],
    words: Sequence[str],
    spans: Mapping[int, tuple[int, int]],
) -> list[Hit]:
    """Return a hit for each scored document. `spans` has each document's passage that is nearest in meaning."""
    sql = f"""SELECT id, {_COLUMNS}, headings, folded, text FROM docs JOIN texts USING (id)
        WHERE id IN (SELECT value FROM json_each(?))"""
    doc_ids = snapshot.doc_ids[list(scores)].tolist()
    rows = {row[0]: row for row in snapshot.db.rows(sql, json.dumps(doc_ids))}
    found = []
    for doc_id, (number, score) in zip(doc_ids, scores.items(), strict=True):
        _, path, title, kind, status, source, time, headings, folded, text = rows[doc_id]
        offset = snippets.best_offset(folded, phrases, words, spans.get(number, (0, 0)))
        heading = snippets.heading_at(snippets.read_headings(headings), offset)
        snippet, opening = snippets.excerpt(text, offset)
        found.append(Hit(path, title, kind, status, source, time, score, heading, snippet, opening))
    return found


def listed(db: Database, clause: str, value: object) -> list[Hit]:
    """Return the notes that a clause of SQL picks, each with its opening as its snippet."""
    sql = f"""SELECT {_COLUMNS}, substr(text, 1, {snippets.LENGTH + 1}) FROM docs JOIN texts USING (id) {clause}"""
    return [
        Hit(path, title, kind, status, source, time, snippet=snippets.excerpt(text, 0)[0])
        for path, title, kind, status, source, time, text in db.rows(sql, value)
    ]

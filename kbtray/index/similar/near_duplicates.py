"""This module finds notes with nearly the same text, such as an article and its repost.

The index holds a sketch of each note, which is a few hashes of its wording. Notes whose sketches share some hashes
are candidates, and their whole texts are then compared.
"""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from kbtray.index.search.columns import Columns
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database
from kbtray.text.shingles import overlap, shingles

_NEARLY_THE_SAME = 0.7
_FEWEST_IN_COMMON = 2  # Two notes are compared only if their sketches share so many hashes.
_MOST_CANDIDATES = 8
_BOILERPLATE = 20  # Wording that more notes than this share is a template or a footer.


Verdicts = dict[tuple[int, int], bool]  # for pairs of document ids, whether they are nearly the same


def copies_of(db: Database, path: str) -> Iterator[str]:
    """Yield the paths of the note's near copies, the likeliest first."""
    sql = """SELECT own.id, other.id, other.path FROM docs own
        JOIN facets ours INDEXED BY facets_by_note ON ours.id = own.id AND ours.name = 'sketch'
        CROSS JOIN facets theirs ON theirs.name = 'sketch' AND theirs.value = ours.value AND theirs.id != own.id
        JOIN docs other ON other.id = theirs.id
        WHERE own.path = ? GROUP BY other.id HAVING count(*) >= ? ORDER BY count(*) DESC, other.time LIMIT ?"""
    are_alike = _comparison(db)
    for own_id, other_id, other_path in db.rows(sql, path, _FEWEST_IN_COMMON, _MOST_CANDIDATES):
        if are_alike(own_id, other_id):
            yield other_path


def all_copies(db: Database, columns: Columns) -> list[tuple[str, str]]:
    """Return the paths of each pair of complete captures that are near copies, the newest pair and note first."""
    verdicts = columns.followed("near copies", partial(_verdicts, db))
    sql = """SELECT newer.path, older.path FROM json_each(?) pair
        CROSS JOIN docs newer ON newer.id = json_extract(pair.value, '$[0]')
        CROSS JOIN docs older ON older.id = json_extract(pair.value, '$[1]')
        WHERE (newer.time, newer.key) > (older.time, older.key) ORDER BY newer.time DESC, older.time"""
    alike = [pair for pair, is_alike in verdicts.items() if is_alike]
    return db.rows(sql, json.dumps([*alike, *(pair[::-1] for pair in alike)]))


def _verdicts(db: Database, known: Verdicts | None, changed: list[int]) -> Verdicts:
    """Judge the likely pairs that the changed documents are in, or all. A document's text never changes."""
    of_changed = """AND value IN (SELECT value FROM facets INDEXED BY facets_by_note
        WHERE name = 'sketch' AND id IN (SELECT value FROM json_each(?)))"""
    restriction, ids = ("", []) if known is None else (of_changed, [json.dumps(changed)])
    sql = f"""WITH shared AS (
            SELECT value FROM facets WHERE name = 'sketch' {restriction}
            GROUP BY value HAVING count(*) BETWEEN 2 AND ?),
        pairs AS (
            SELECT ours.id AS later, theirs.id AS earlier FROM shared
            CROSS JOIN facets ours ON ours.name = 'sketch' AND ours.value = shared.value
            CROSS JOIN facets theirs ON theirs.name = 'sketch' AND theirs.value = shared.value AND theirs.id < ours.id
            GROUP BY ours.id, theirs.id HAVING count(*) > ?)
        SELECT later, earlier FROM pairs
        WHERE (SELECT count(*) FROM docs WHERE id IN (later, earlier) AND note_id != '' AND status = '') = 2"""
    verdicts, are_alike = dict(known or {}), _comparison(db)
    for pair in db.rows(sql, *ids, _BOILERPLATE, _FEWEST_IN_COMMON):
        if pair not in verdicts:
            verdicts[pair] = are_alike(*pair)
    return verdicts


def _comparison(db: Database) -> Callable[[int, int], bool]:
    """Return a test of two documents' whole texts. It keeps the last few, since one is compared with several."""

    @lru_cache(maxsize=_BOILERPLATE)
    def wording(doc_id: int) -> Numbers:
        return shingles(db.value("SELECT folded FROM texts WHERE id = ?", doc_id) or "")

    return lambda one, other: overlap(wording(one), wording(other)) >= _NEARLY_THE_SAME

"""This module finds notes with nearly the same text, such as an article and its repost.

The index holds a sketch of each note, which is a few hashes of its wording. Notes whose sketches share some hashes
are candidates, and their whole texts are then compared.
"""

from collections.abc import Iterator

from kbtray.storage.database import Database
from kbtray.text.shingles import overlap, shingles

_NEARLY_THE_SAME = 0.7
_FEWEST_IN_COMMON = 2  # Two notes are compared only if their sketches share so many hashes.
_MOST_CANDIDATES = 8
_BOILERPLATE = 20  # Wording that more notes than this share is a template or a footer.


def copies_of(db: Database, path: str) -> Iterator[str]:
    """Yield the paths of the note's near copies, the likeliest first."""
    sql = """SELECT other.path FROM docs own
        JOIN facets ours INDEXED BY facets_by_note ON ours.id = own.id AND ours.name = 'sketch'
        CROSS JOIN facets theirs ON theirs.name = 'sketch' AND theirs.value = ours.value AND theirs.id != own.id
        JOIN docs other ON other.id = theirs.id
        WHERE own.path = ? GROUP BY other.id HAVING count(*) >= ? ORDER BY count(*) DESC, other.time LIMIT ?"""
    if candidates := db.column(sql, path, _FEWEST_IN_COMMON, _MOST_CANDIDATES):
        own = shingles(_text(db, path))
        for other in candidates:
            if overlap(own, shingles(_text(db, other))) >= _NEARLY_THE_SAME:
                yield other


def possible_copies(db: Database) -> list[str]:
    """Return the paths that are worth asking `copies_of` about, the newest first."""
    sql = """WITH shared AS (
            SELECT value FROM facets WHERE name = 'sketch' GROUP BY value HAVING count(*) BETWEEN 2 AND ?)
        SELECT path FROM docs WHERE id IN (
            SELECT ours.id FROM shared
            CROSS JOIN facets ours ON ours.name = 'sketch' AND ours.value = shared.value
            CROSS JOIN facets theirs ON theirs.name = 'sketch' AND theirs.value = shared.value AND theirs.id != ours.id
            GROUP BY ours.id, theirs.id HAVING count(*) >= ?)
        ORDER BY time DESC"""
    return db.column(sql, _BOILERPLATE, _FEWEST_IN_COMMON + 1)


def _text(db: Database, path: str) -> str:
    return db.value("SELECT folded FROM docs JOIN texts USING (id) WHERE path = ?", path) or ""

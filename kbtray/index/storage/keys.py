"""This module gives each note the number by which an open list holds it.

A document's id changes whenever its note is indexed again, but its key does not. A key belongs to the note's `id`,
or to the path of a file that has none, and is kept when the note goes, so that an undone deletion gets it back.
"""

import hashlib
import sqlite3
from pathlib import Path

from kbtray.index.storage.documents import IndexedNote
from kbtray.vault import listing


def claim_key(db: sqlite3.Connection, root: Path, doc: IndexedNote, old_path: str) -> int:
    """Return the note's key, and delete the document that has had it. `old_path` differs if the file was moved."""
    note_id = doc.note.id
    sql = "SELECT key, note_id FROM docs WHERE path = ?"
    key, old_id = db.execute(sql, (old_path,)).fetchone() or (None, "")
    if key is None or (note_id and old_id and note_id != old_id):
        key = _key_of(db, note_id or doc.path)
        holder = db.execute("SELECT path FROM docs WHERE key = ?", (key,)).fetchone()
        if holder and holder[0] != doc.path and listing.is_there(root, holder[0]):
            key = _new_key(db, None)  # This is a copy of a note that is still there.
    elif old_path != doc.path and not note_id:
        db.execute("UPDATE OR REPLACE keys SET owner = ? WHERE key = ?", (_hashed(doc.path), key))
    db.execute("DELETE FROM docs WHERE key = ? OR path = ?", (key, doc.path))
    return int(key)


def _key_of(db: sqlite3.Connection, name: str) -> int:
    known = db.execute("SELECT key FROM keys WHERE owner = ?", (owner := _hashed(name),)).fetchone()
    return int(known[0]) if known else _new_key(db, owner)


def _new_key(db: sqlite3.Connection, owner: bytes | None) -> int:
    return db.execute("INSERT INTO keys VALUES (NULL, ?)", (owner,)).lastrowid or 0


def _hashed(name: str) -> bytes:
    """Return what is stored for an id or a path. The name of a deleted note must not stay behind."""
    return hashlib.blake2b(name.encode(), digest_size=8).digest()

"""This module compares one note's vector with every other's, for one summary job after another."""

import numpy as np

from kbtray.context import Context
from kbtray.index.semantic.model import model_folder, read_info
from kbtray.index.semantic.note_vectors import note_vectors
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database

_MEANING = np.dtype([("is_known", bool), ("is_foreign", bool), ("likeness", np.float32)])


class KeptVectors:
    """KeptVectors reads each note's vector only once. It lives in the background process, which exits when idle."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._kept: dict[int, Numbers] = {}  # by the version of the note's row

    def compared_with(self, db: Database, path: str, *, in_chinese: bool) -> Numbers:
        """Return a record for each id in the index, with that note's likeness to this one if both have vectors."""
        info = read_info(model_folder(self._context))
        sql = "SELECT path, version, id, is_chinese FROM meanings JOIN docs USING (id) WHERE model = ?"
        rows = db.rows(sql, info.label) if info else []
        vectors = self._vectors(db, {row[0]: row[1] for row in rows})
        known = [row for row in rows if row[0] in vectors] if path in vectors else []
        ids = [row[2] for row in known]
        records = np.zeros(max(ids, default=0) + 2, _MEANING)  # The last stands for any newer note.
        if known:
            records["is_known"][ids] = True
            records["is_foreign"][ids] = [row[3] != in_chinese for row in known]
            records["likeness"][ids] = np.array([vectors[row[0]] for row in known]) @ vectors[path]
        return records

    def _vectors(self, db: Database, versions: dict[str, int]) -> dict[str, Numbers]:
        """Return the vectors by path. Only those that have changed since the last call are read."""
        vectors = {path: self._kept[version] for path, version in versions.items() if version in self._kept}
        vectors |= note_vectors(self._context, db, versions.keys() - vectors.keys())
        self._kept = {versions[path]: vector for path, vector in vectors.items()}
        return vectors

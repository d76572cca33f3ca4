"""This module gives one vector for each whole note, from those that are stored. It does not load the model."""

import json
from collections.abc import Collection

import numpy as np

from kbtray.context import Context
from kbtray.index.semantic.model import model_folder, read_info
from kbtray.index.semantic.records import passage_type, whole_vector
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database


def note_vectors(context: Context, db: Database, paths: Collection[str]) -> dict[str, Numbers]:
    """Return a unit vector for each of these notes that has been embedded. Unrelated notes have a product near 0."""
    if not (info := read_info(model_folder(context))):
        return {}
    sql = """SELECT path, passages FROM docs JOIN meanings USING (id)
        WHERE model = ? AND passages != x'' AND path IN (SELECT value FROM json_each(?))"""
    rows, kind = db.rows(sql, info.label, json.dumps(list(paths))), passage_type(info.dimensions)
    return {path: whole_vector(np.frombuffer(passages, kind)) for path, passages in rows}

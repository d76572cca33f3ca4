"""This module gives one vector for each whole note, from those that are stored. It does not load the model."""

from collections.abc import Collection

from kbtray.context import Context
from kbtray.index.semantic.model import model_folder, read_info
from kbtray.index.semantic.space import Space
from kbtray.index.storage.segments import Numbers
from kbtray.storage.database import Database


def note_vectors(context: Context, db: Database, paths: Collection[str]) -> dict[str, Numbers]:
    """Return a unit vector for each of these notes that has been embedded. Unrelated notes have a product near 0."""
    if not (info := read_info(model_folder(context))):
        return {}
    space = Space(db, info)
    space.refresh()
    ids, vectors = space.wholes()
    by_id = dict(zip(ids.tolist(), vectors, strict=True))
    rows = db.rows("SELECT path, id FROM docs")
    return {path: by_id[doc_id] for path, doc_id in rows if path in paths and doc_id in by_id}

"""This package writes the index to disk, and keeps its files few and sound.

`writer.py` turns changed notes into documents (`documents.py`) and writes each batch as a new part (`parts.py`). A
part is a Whoosh segment (`segments.py`) with Bloom filters (`signatures.py`) and a list of words (`vocabulary.py`),
and it never changes. `store.py` lists the parts and their documents in SQLite. An edited or deleted note leaves a
dead document in its old part, until `merging.py` rewrites that part.
"""

"""This package keeps the search index, which is derived from the vault and can always be rebuilt from it.

`indexer.py` runs the whole. `storage` writes the index, `search` answers queries, `semantic` adds search by
meaning, and `similar` finds notes that resemble each other. In all of them, a "document" is one indexed text of a
note.
"""

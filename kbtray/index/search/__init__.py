"""This package answers queries from the index.

`searcher.py` leads a query through the steps: `query.py` parses it, `keywords.py` scores its words, `fusion.py`
adds its meaning, `selection.py` chooses the notes, and `hits.py` describes them. They all read one `Snapshot`.
"""

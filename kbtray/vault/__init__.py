"""This package reads and writes the vault: the folder of Markdown notes, which belong to the user.

Start with `store.py`, which has the `Vault`, and `note.py`. `edits.py` lists the changes that kbtray makes to a
note, and `fields.py` says which values of the front matter it may replace.
"""

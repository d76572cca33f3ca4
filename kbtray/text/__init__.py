"""This package decodes and folds text, cuts it into words, and reads and writes
Markdown.

"Folded" text has been through `folding.fold`. A "term" is a string under which a note is indexed.
"""

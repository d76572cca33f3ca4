"""This package chooses which blocks of a cleaned page are its content.

1. `blocks` cuts the page into blocks, and `survey` measures them.
2. `features` describes each block in numbers, with the `votes` of two other extractors, and `scorer` scores it.
3. `selection` keeps the likely blocks and corrects that choice by rules, with `plain` and `pictures`.
4. `trimming` makes the last cuts, also to what a site rule has found.

Values are NumPy arrays with one item for each block in reading order, so `a & ~b` is "the blocks in a but not b".
"""

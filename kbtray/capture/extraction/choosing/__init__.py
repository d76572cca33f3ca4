"""This package chooses a cleaned page's content: a region of the page, less the clutter inside it.

1. `outline` cuts the page into blocks, `parts` groups them as the markup does, and `survey` measures them.
2. `page_kind` and `features` describe the page and its parts in numbers, and `signs` says which could be clutter.
3. From these, `network` recognises the kind of page, its region and its clutter.
4. `text` takes that choice, less any `sure_clutter`, and `selection` keeps it with its footnotes and `pictures`.
5. `trimming` makes the last cuts, also to what a site rule has found.

Values are NumPy arrays with one item for each block or part in reading order, so `a & ~b` is "those in a but not b".
"""

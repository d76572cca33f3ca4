"""This package turns Feishu's replies about a document into Markdown.

`reading` asks for a document through `replies`, which records what Feishu said. `parsing`, `runs` and `grids` make
blocks of that. `markdown` and `inline` write the blocks, with the addresses that `link_targets` gives.
"""

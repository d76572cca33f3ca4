"""This package turns Feishu's replies about a document into Markdown.

`reading` asks for a document through `replies`, which records what Feishu said. `grid_replies`, `names` and
`downloads` fetch particular things, and `failures` judges a refusal. `parsing`, `runs` and `grids` make blocks of the
replies. `markdown` and `inline` write the blocks, with the addresses that `link_targets` gives.
"""

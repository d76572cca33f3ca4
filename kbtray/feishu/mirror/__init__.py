"""This package mirrors Feishu documents into the vault.

`sync` finds and fetches what has changed, `render` turns the replies into Markdown, and `storage` keeps them.
`reports` answers questions about the mirrored documents.
"""

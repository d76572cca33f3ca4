"""This package turns Feishu's replies about a document into Markdown."""

"""The folder of Markdown notes."""

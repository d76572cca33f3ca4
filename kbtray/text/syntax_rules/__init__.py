"""This package teaches markdown-it-py Obsidian's Markdown. It is slow to import, so use it through `text.syntax`."""

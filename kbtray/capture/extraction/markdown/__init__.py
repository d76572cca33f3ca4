"""This package writes the chosen HTML as Markdown."""

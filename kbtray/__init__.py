"""kbtray turns what you copy into Markdown notes that you can find again. `docs/architecture.md` is the map."""

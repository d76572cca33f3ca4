"""The window in which notes are read, kept or thrown away."""

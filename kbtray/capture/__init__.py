"""This package turns links, text and files into notes. Every capture starts in `intake`."""

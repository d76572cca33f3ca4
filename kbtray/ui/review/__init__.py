"""The window in which notes are read, kept or thrown away."""

from kbtray.ui.review.window import ReviewWindow

__all__ = ["ReviewWindow"]

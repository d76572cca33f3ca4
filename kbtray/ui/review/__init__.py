"""This package holds the review window, in which notes are read, kept or thrown away."""

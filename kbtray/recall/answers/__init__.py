"""This package answers a question from the notes, with citations."""

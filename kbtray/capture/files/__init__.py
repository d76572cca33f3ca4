"""This package turns files into notes."""

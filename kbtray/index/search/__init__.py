"""This package answers queries from the index."""

"""This package writes the index to disk, and keeps its files few and sound."""

"""This package gives a saved note its summary and suggested tags."""

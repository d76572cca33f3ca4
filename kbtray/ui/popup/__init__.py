"""The search popup."""

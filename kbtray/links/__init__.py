"""This package finds links in text, and decides which of them may be fetched unasked."""

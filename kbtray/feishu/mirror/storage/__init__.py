"""This package keeps a mirrored document's archive, database rows and note in step."""

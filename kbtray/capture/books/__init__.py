"""This package keeps one note for each book, with the highlights and thoughts that the user made in a reading app."""

"""This package shows one note for reading, in the library and in the popup's preview."""

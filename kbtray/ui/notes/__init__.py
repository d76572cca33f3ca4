"""This package holds what the popup and the library share: the list of notes, the filters and the actions on notes."""

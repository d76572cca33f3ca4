"""This package holds the search popup. `window` puts it together from the other modules."""

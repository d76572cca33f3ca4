"""This package reads a time, site or kind that a query gives in plain words, as in `pdf last month`."""

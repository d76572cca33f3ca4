"""This package finds the notes that resemble a given one."""

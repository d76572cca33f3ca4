"""This package holds what all the windows share."""

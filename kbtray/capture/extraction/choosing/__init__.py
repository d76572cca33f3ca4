"""This package chooses which blocks of a cleaned page are its content."""

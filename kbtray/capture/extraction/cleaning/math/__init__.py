"""This package reduces formulas to their TeX."""

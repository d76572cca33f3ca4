"""This package holds the settings window. Each change is saved and applied as it is made.

To add a page, build it from `form.Form`, and give it a line in the table in `window`.
"""

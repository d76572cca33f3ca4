"""This package sets the extension up: it registers the host with the browsers, and gives them a folder to load.

Browsers are told only of paths in kbtray's data folder. Those stay the same when kbtray is upgraded or moved, and
`installing.refresh` then renews what they hold.
"""

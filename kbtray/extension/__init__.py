"""This package is kbtray's side of the browser extension: the host that the browser starts, and its registration.

The extension itself is in `resources/extension`.
"""

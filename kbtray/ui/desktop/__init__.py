"""This package hides what differs between Windows, macOS, X11 and Wayland, behind one small interface for each job.

`autostart`, `clipboard`, `focus` and `hotkey` each have a class in `base.py`, a subclass for each system, and a
function in `__init__.py` that chooses among them. A subclass is loaded by name, since most can be imported only on
their own system. `autostart`, `focus`, `opening` and `session` can be imported without loading Qt.
"""

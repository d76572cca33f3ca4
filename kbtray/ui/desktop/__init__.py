"""What differs between Windows, macOS, X11 and Wayland, behind one small interface for each job.

`autostart`, `focus`, `opening` and `session` can be imported without loading Qt.
"""

"""This package gives a video's or podcast's note its transcript, from subtitles that already exist.

`subtitles.py` has the job. `kbtray.speech` builds on this package for recordings that have no subtitles.
"""

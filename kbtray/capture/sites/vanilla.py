"""Vanilla forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    markers=("ItemDiscussion",),
    post=".ItemDiscussion, .ItemComment",
    body=".Message",
    author=".Username",
    date="time",
)

"""This rule reads Vanilla forums."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("ItemDiscussion",),
    post=".ItemDiscussion, .ItemComment",
    body=".Message",
    author=".Username",
    date="time",
)

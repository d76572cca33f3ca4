"""This rule reads Hacker News discussions."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    domains=("news.ycombinator.com",),
    post=".fatitem, .comtr",
    body=".titleline, .commtext",
    title=".titleline > a",
    author=".hnuser",
)

"""Hacker News discussions."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    domains=("news.ycombinator.com",),
    post=".fatitem, .comtr",
    body=".titleline, .commtext",
    title=".titleline > a",
    author=".hnuser",
)

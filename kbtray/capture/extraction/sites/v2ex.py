"""This rule reads V2EX topics."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    domains=("v2ex.com",),
    post="#Main > .box, .cell[id^='r_']",
    body=".topic_content, .reply_content",
    title=".header h1",
    author=".header small > a, strong > a.dark",
)

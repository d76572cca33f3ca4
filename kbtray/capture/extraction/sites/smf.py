"""This rule reads Simple Machines forums."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("post_wrapper",),
    post=".post_wrapper",
    body=".post .inner",
    clutter=".codeheader",
    author=".poster h4 a",
)

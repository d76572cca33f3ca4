"""Simple Machines forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    markers=("post_wrapper",),
    post=".post_wrapper",
    body=".post .inner",
    clutter=".codeheader",
    author=".poster h4 a",
)

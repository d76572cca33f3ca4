"""Simple Machines forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    marker="smf_scripturl",
    post=".post_wrapper",
    body=".post .inner",
    clutter=".codeheader",
    author=".poster h4 a",
)

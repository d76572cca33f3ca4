"""This rule reads phpBB forums."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("postbody",),
    post="div.post",
    body=".postbody .content",
    clutter=".codebox > p",
    attachments=".attachbox img.postimage",
    title="h2.topic-title",
    author=".author strong",
    date=".author time",
)

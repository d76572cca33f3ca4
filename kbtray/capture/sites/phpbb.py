"""phpBB forums."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    markers=("postbody",),
    post="div.post",
    body=".postbody .content",
    clutter=".codebox > p",
    attachments=".attachbox img.postimage",
    title="h2.topic-title",
    author=".author strong",
    date=".author time",
)

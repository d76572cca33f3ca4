"""Stack Overflow and its sister sites: the question and its answers."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    marker="js-post-body",
    post="#question, .answer",
    body=".js-post-body",
    clutter=".js-post-notice",
    title="#question-header h1",
    author=".user-details[itemprop='author'] > a",
)

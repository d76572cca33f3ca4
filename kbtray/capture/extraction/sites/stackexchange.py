"""Stack Overflow and its sister sites: the question and its answers."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("postcell",),
    post="#question, .answer",
    body=".js-post-body, .post-text",
    clutter=".js-post-notice",
    title="#question-header h1",
    author=".user-details[itemprop='author'] > a",
)

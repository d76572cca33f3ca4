"""This rule reads a question and its answers on Stack Overflow and its sister sites."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("postcell",),
    post="#question, .answer",
    body=".js-post-body, .post-text",
    clutter=".js-post-notice",
    title="#question-header h1",
    author=".user-details[itemprop='author'] > a",
)

"""This rule reads bbPress forums."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("bbp-reply-content",),
    post=".bbp-body .type-topic, .bbp-body .type-reply, [id^='bbp-topic-'][id$='-lead']",
    body=".bbp-topic-content, .bbp-reply-content",
    clutter=".bbp-reply-revision-log, .bbp-topic-revision-log, .bbp-signature",
    author=".bbp-author-name",
)

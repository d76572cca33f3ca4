"""This rule reads Discourse forums, both as served without scripts and as rendered."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("crawler-post", "topic-post"),
    post=".crawler-post, .topic-post",
    body=".post, .cooked",
    clutter=".lightbox .meta, img.avatar, .onebox > header, .onebox-body > p, .onebox-body img",
    title="#topic-title h1",
    author=".creator [itemprop='name'], .names .username",
    date="time.post-time, .relative-date",
)

"""Discourse forums, both as served without scripts and as rendered."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    marker="discourse",
    post=".crawler-post, .topic-post",
    body=".post, .cooked",
    clutter=".lightbox .meta, img.avatar, img.site-icon",
    title="#topic-title h1",
    author=".creator [itemprop='name'], .names .username",
    date="time.post-time, .relative-date",
)

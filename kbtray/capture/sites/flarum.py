"""Flarum forums, both as served without scripts and as rendered."""

from kbtray.capture.sites.rule import Thread

THREAD = Thread(
    marker="flarum-loading",
    post="article.CommentPost, #flarum-content article",
    body=".Post-body",
    author=".PostUser .username, .PostUser-name",
    date=".PostMeta time",
)

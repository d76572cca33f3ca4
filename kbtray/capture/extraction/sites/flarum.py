"""This rule reads Flarum forums, both as served without scripts and as rendered."""

from kbtray.capture.extraction.sites.rule import ThreadRule

THREAD = ThreadRule(
    markers=("Post-body",),
    post="article.CommentPost, #flarum-content article",
    body=".Post-body",
    author=".PostUser .username",
    date=".PostMeta time",
)

"""This rule reads documentation built with VitePress."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    markers=("vp-doc",),
    body="main .vp-doc",
    clutter="span.lang, .line-numbers-wrapper",
)

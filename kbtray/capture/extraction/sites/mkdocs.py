"""This rule reads documentation built with Material for MkDocs."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    markers=("md-content__inner",),
    body="article.md-content__inner",
    clutter=".md-content__button, .md-source-file, .md-feedback",
)

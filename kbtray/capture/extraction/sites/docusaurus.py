"""This rule reads documentation built with Docusaurus."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(markers=("theme-doc-markdown",), body=".theme-doc-markdown")

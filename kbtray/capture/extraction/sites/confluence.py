"""This rule reads a page of a Confluence wiki, on a company's own server or in Atlassian's cloud."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    markers=("com-atlassian-confluence", "confluence-base-url", "ak-renderer-document"),
    body="#main-content.wiki-content, .ak-renderer-wrapper:not(.is-comment) .ak-renderer-document",
    title="#title-text",
    author=".page-metadata .author",
)

"""This rule reads Wikipedia and other MediaWiki sites."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    markers=("mw-content-text",),
    body="#mw-content-text",
    clutter="#toc, .toc, .navbox, .sidebar, .ambox, .noprint, .printfooter, .mw-cite-backlink, .sistersitebox",
    title="#firstHeading",
)

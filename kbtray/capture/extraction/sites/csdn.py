"""This rule reads CSDN blogs."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    domains=("csdn.net",),
    body="#content_views",
    clutter=".pre-numbering, .hljs-button, .hide-preCode-box, .toc",
    title="#articleContentId",
    author=".follow-nickName",
    date=".bar-content .time",
)

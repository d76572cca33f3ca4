"""This rule reads cnblogs posts."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    domains=("cnblogs.com",),
    body="#cnblogs_post_body",
    clutter=".cnblogs_code_toolbar, .cnblogs_code_collapse, .code_img_closed, .code_img_opened",
    title="#cb_post_title_url",
    author=".postDesc > a",
    date="#post-date",
)

"""This rule reads Juejin articles."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    domains=("juejin.cn", "juejin.im"),
    body=".article-viewer, .article-content",
    clutter=".code-block-extension-header, .copy-code-btn",
    title=".article-title",
    author=".author-name .name",
    date=".meta-box time",
)

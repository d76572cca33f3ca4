"""Juejin articles."""

from kbtray.capture.sites.rule import Layout

ARTICLE = Layout(
    domains=("juejin.cn", "juejin.im"),
    body=".article-viewer, .article-content",
    clutter=".code-block-extension-header, .copy-code-btn",
    title=".article-title",
    author=".author-name .name",
    date=".meta-box time",
)

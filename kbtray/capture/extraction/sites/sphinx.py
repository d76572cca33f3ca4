"""This rule reads documentation built with Sphinx."""

from kbtray.capture.extraction.sites.rule import ArticleRule

ARTICLE = ArticleRule(
    markers=("documentation_options", "headerlink", "sphinxsidebar", "rst-content", "bd-article"),
    body="div.body[role='main'], .rst-content [itemprop='articleBody'], article.bd-article, article[role='main']",
    clutter=".viewcode-link",
)

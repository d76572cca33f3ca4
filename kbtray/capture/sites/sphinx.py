"""Documentation built with Sphinx."""

from kbtray.capture.sites.rule import Layout

ARTICLE = Layout(
    marker="documentation_options",
    body="div.body[role='main'], .rst-content [itemprop='articleBody'], article.bd-article, article[role='main']",
    clutter=".viewcode-link",
)

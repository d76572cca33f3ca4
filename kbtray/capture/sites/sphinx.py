"""Documentation built with Sphinx."""

from kbtray.capture.sites.rule import Layout

ARTICLE = Layout(
    markers=("documentation_options", "headerlink"),
    body="div.body[role='main'], .rst-content [itemprop='articleBody'], article.bd-article, article[role='main']",
    clutter=".viewcode-link",
)

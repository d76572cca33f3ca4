"""Documentation built with Docusaurus."""

from kbtray.capture.sites.rule import Layout

ARTICLE = Layout(
    markers=("theme-doc-markdown",),
    body=".theme-doc-markdown",
)

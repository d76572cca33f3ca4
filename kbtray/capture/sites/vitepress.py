"""Documentation built with VitePress."""

from kbtray.capture.sites.rule import Layout

ARTICLE = Layout(
    markers=("vp-doc",),
    body="main .vp-doc",
    clutter="span.lang, .line-numbers-wrapper",
)

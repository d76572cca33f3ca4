"""This rule reads a Weibo post, once the browser has rendered it."""

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.sites.rule import SiteContent, SitePage, gather, opening_words


def read(page: SitePage) -> SiteContent | None:
    post = dom.first(page.root, "article") if page.is_on("weibo.com", "weibo.cn") else None
    texts = [] if post is None else dom.select(post, "[class*='wbtext'], .weibo-text")
    if not texts:
        return None
    return SiteContent(
        title=opening_words(dom.text_of(texts[0])),
        author=dom.first_text(post, "[class*='head_name']"),
        content=gather([*texts, *dom.select(post, ".picture img, .weibo-media img")]),
        short_by_nature=True,
    )

"""This rule reads a Xiaohongshu post, which the page keeps in a script and not in its HTML."""

from datetime import UTC, datetime

from kbtray.capture.extraction.sites import rule
from kbtray.capture.extraction.sites.rule import SiteContent, SitePage, dig, dig_text


def read(page: SitePage) -> SiteContent | None:
    if not page.is_on("xiaohongshu.com", "xhslink.com"):
        return None
    state = page.script_value("window.__INITIAL_STATE__")
    details = dig(state, "note", "noteDetailMap")
    on_desktop = [dig(detail, "note") for detail in details.values()] if isinstance(details, dict) else []
    post = next(filter(None, [*on_desktop, dig(state, "noteData", "data", "noteData")]), None)
    text = dig_text(post, "desc").replace("[话题]#", " ")
    images = dig(post, "imageList")
    images = images if isinstance(images, list) else []
    addresses = [dig_text(image, "urlDefault") or dig_text(image, "url") for image in images]
    if not text and not any(addresses):
        return None
    milliseconds = dig(post, "time")
    is_dated = isinstance(milliseconds, int) and 0 < milliseconds < 10**13
    return SiteContent(
        rule.gather([rule.paragraphs(text), *rule.pictures(addresses)]),
        title=dig_text(post, "title") or rule.opening_words(text),
        author=dig_text(post, "user", "nickname") or dig_text(post, "user", "nickName"),
        published=datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat() if is_dated else "",
        short_by_nature=True,
    )

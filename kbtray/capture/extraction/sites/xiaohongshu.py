"""These rules read a Xiaohongshu post from the page's script, or as it is drawn if it was opened from a feed."""

import re
from datetime import UTC, datetime

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dates import iso_date
from kbtray.capture.extraction.sites import rule
from kbtray.capture.extraction.sites.rule import SiteContent, SitePage, dig, dig_text


def read(page: SitePage) -> SiteContent | None:
    if not page.is_on("xiaohongshu.com", "xhslink.com"):
        return None
    state = page.script_value("window.__INITIAL_STATE__")
    details = dig(state, "note", "noteDetailMap")
    # After an in-page navigation, the script still holds the post that the tab opened with.
    wanted = re.search(r"/([0-9a-f]{24})/?(?:[?#]|$)", page.url)
    details = details if isinstance(details, dict) else {}
    on_desktop = [dig(detail, "note") for key, detail in details.items() if not wanted or key == wanted[1]]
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


def read_drawn(page: SitePage) -> SiteContent | None:
    post = dom.first(page.root, "#noteContainer") if page.has_marker("noteContainer") else None
    if post is None or not (texts := dom.select(post, "#detail-title, #detail-desc")):
        return None
    # The carousel repeats its first and last pictures at its other ends.
    slides = dom.select(post, ".swiper-slide:not(.swiper-slide-duplicate) img")
    addresses = dict.fromkeys(
        image.get("src") for image in slides or dom.select(post, ".media-container img")
    )
    body = [text for text in texts if text.get("id") == "detail-desc"]
    return SiteContent(
        title=dom.first_text(post, "#detail-title") or rule.opening_words(dom.text_of(texts[-1])),
        author=dom.first_text(post, ".author-wrapper .username", ".username"),
        published=iso_date(dom.first_text(post, ".note-content .date")),
        content=rule.gather([*body, *rule.pictures(addresses)]),
        short_by_nature=True,
    )

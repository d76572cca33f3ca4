"""This module runs the steps from a page's bytes to an article.

1. Decode and parse the page (`dom`), and read what it says about itself (`metadata`).
2. Take the content that a site rule finds (`sites`), and clean it (`cleaning`).
3. If no rule fits, clean the whole page, choose its content (`choosing`), and refuse a notice (`non_articles`).
4. Trim the content, and write it as Markdown (`markdown`).
5. If there is little of it, see whether the page shows that it is whole (`short_items`).
"""

from dataclasses import replace

from msgspec import structs

from kbtray.capture.extraction import dom, short_items, sites
from kbtray.capture.extraction.article import SHORTEST_ARTICLE, Article
from kbtray.capture.extraction.choosing.page_kind import read_claims
from kbtray.capture.extraction.choosing.selection import keep_content
from kbtray.capture.extraction.choosing.sure_clutter import take_out_menus
from kbtray.capture.extraction.choosing.trimming import trim
from kbtray.capture.extraction.cleaning.cleanup import clean
from kbtray.capture.extraction.cleaning.dialogs import bring_out_dialog
from kbtray.capture.extraction.cleaning.drawn import MARK_PREFIX, settle_drawn_parts
from kbtray.capture.extraction.cleaning.stale_claims import drop_stale_claims
from kbtray.capture.extraction.cleaning.streaming import place_streamed_parts
from kbtray.capture.extraction.markdown.conversion import to_markdown
from kbtray.capture.extraction.metadata import read_metadata
from kbtray.capture.extraction.non_articles import NoticeSigns
from kbtray.capture.extraction.recordings import find_recording
from kbtray.capture.extraction.sites.media import describe
from kbtray.capture.extraction.sites.rule import SiteContent, SitePage
from kbtray.capture.extraction.titles import without_padding
from kbtray.text.decoding import decode_page

# A video's page with more text than this is an article that has a video.
_LONGEST_CAPTION = 200
_LONGEST_BLURB = 2000


def extract(page: bytes, url: str, content_type: str, whole_page: bool) -> Article:
    """Return the page's article. With `whole_page`, its Markdown is the whole body instead of the chosen content."""
    html = decode_page(page, content_type)
    article = _read_article(html, url)
    is_short = article.content_length < SHORTEST_ARTICLE and not article.is_whole_item
    if is_short and short_items.reads_as_an_item(article):
        # Reading the article has removed the rest of the page, so it is parsed again.
        article = replace(article, is_whole_item=short_items.is_all_there(article, open_page(html, url)))
    if not whole_page:
        return article
    whole = open_page(html, url)
    base_url, body = whole.base_url, whole.root.find("body")
    clean(body, base_url)
    length = dom.length_of(body)
    # Some sites keep their text in a script, where only their rule finds it.
    if length < article.content_length:
        return replace(article, keeps_little=False)
    return replace(article, markdown=to_markdown(body, base_url), content_length=length, keeps_little=False)


def fragment_to_markdown(html: str, base_url: str) -> str:
    root = dom.parse(html)
    settle_drawn_parts(root)
    body = root.find("body")
    clean(body, base_url)
    return to_markdown(body, base_url)


def open_page(html: str, url: str) -> SitePage:
    """Parse a page and read its metadata. Nothing is cleaned yet, since site rules need scripts and hidden parts."""
    root = dom.parse(html)
    place_streamed_parts(root)
    if MARK_PREFIX in html:
        settle_drawn_parts(root)
    drop_stale_claims(root, url)
    metadata = read_metadata(root, url)
    url = url or metadata.canonical_url
    return SitePage(root, html, url, dom.absolute(root.xpath("string(//base/@href)"), url) or url, metadata)


def _read_article(html: str, url: str) -> Article:
    page = open_page(html, url)
    recording = find_recording(page)
    if found := sites.read(page):
        clean(found.content, page.base_url)
    else:
        found = _read_any_page(page)
    title = " ".join(without_padding(found.title or page.metadata.title).split())
    trim(found.content, title)
    length = dom.length_of(found.content)
    if recording and page.metadata.is_video and length < _LONGEST_BLURB and not recording.tracks:
        # yt-dlp knows many more sites than kbtray.
        recording = structs.replace(recording, is_on_video_site=True)
    # A player needs little text around it, though the page's scripts may yet add some.
    is_recorded = bool(recording and (recording.tracks or page.metadata.audio)) and not found.short_by_nature
    return Article(
        title=title,
        markdown=to_markdown(found.content, page.base_url),
        content_length=length,
        author=found.author or page.metadata.author,
        published=found.published or page.metadata.published,
        canonical_url=page.metadata.canonical_url,
        short_by_nature=found.short_by_nature,
        is_whole_item=is_recorded and length < SHORTEST_ARTICLE,
        keeps_little=found.keeps_little,
        recording=recording,
    )


def _read_any_page(page: SitePage) -> SiteContent:
    """Choose the content of a page that no site rule knows."""
    bring_out_dialog(page.root, page.url)
    signs, claims = NoticeSigns.read(page.root, page.html), read_claims(page)
    body = page.root.find("body")
    menus = take_out_menus(body)
    clean(body, page.base_url)
    whole_text = f"{dom.raw_text(body)} {menus}"
    keeps_little = keep_content(body, page, claims)
    signs.refuse_notice(body, whole_text)
    is_caption = page.metadata.is_media and dom.length_of(body) < _LONGEST_CAPTION
    return (describe(page) if is_caption else None) or SiteContent(body, keeps_little=keeps_little)

"""This rule reads videos, podcasts and short posts, whose pages describe them in their metadata."""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.sites.rule import SiteContent, SitePage, dig_text, gather, paragraphs, pictures

VIDEO_ADDRESSES = re.compile(
    r"https?://(?:[\w-]+\.)*(?:youtube\.com/(?:watch|shorts/|live/)|youtu\.be/.|vimeo\.com/\d"
    r"|bilibili\.com/(?:video|bangumi)/|douyin\.com/(?:share/)?video/|tiktok\.com/@[^/]+/video/)"
)
_OTHER_ADDRESSES = re.compile(
    r"https?://(?:[\w-]+\.)*(?:podcasts\.apple\.com/.|open\.spotify\.com/episode/|ximalaya\.com/sound/"
    r"|(?:x|twitter)\.com/\w+/status/|bsky\.app/profile/[^/]+/post/|threads\.(?:net|com)/@[^/]+/post/"
    r"|instagram\.com/(?:p|reel)/|okjike\.com/originalPosts?/)"
)


def read(page: SitePage) -> SiteContent | None:
    return describe(page) if VIDEO_ADDRESSES.match(page.url) or _OTHER_ADDRESSES.match(page.url) else None


def describe(page: SitePage) -> SiteContent | None:
    """Return the page's picture and description as its content, or None if a browser must render the page first."""
    metadata = page.metadata
    youtube = page.script_value("var ytInitialPlayerResponse")
    bilibili = page.script_value("window.__INITIAL_STATE__") if page.is_on("bilibili.com") else None
    # After an in-page navigation, the scripts still describe the video that the tab opened with.
    youtube = youtube if dig_text(youtube, "videoDetails", "videoId") in page.url else None
    is_by_bvid = "/BV" in page.url
    bilibili = None if is_by_bvid and dig_text(bilibili, "videoData", "bvid") not in page.url else bilibili
    description = (
        dig_text(youtube, "videoDetails", "shortDescription")
        or dig_text(bilibili, "videoData", "desc")
        or metadata.description
    )
    names_itself = metadata.is_media or dom.first(page.root, "meta[property='og:title']") is not None
    if not (names_itself and metadata.title and (description or metadata.image)):
        return None
    return SiteContent(
        gather([*pictures([metadata.image]), paragraphs(description)]),
        title=dig_text(bilibili, "videoData", "title"),
        author=dig_text(youtube, "videoDetails", "author"),
        short_by_nature=True,
    )

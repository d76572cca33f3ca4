"""This module sees whether a page is that of a video or a podcast, and where its subtitles may be."""

import json
import re
from contextlib import suppress

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.sites.media import VIDEO_ADDRESSES
from kbtray.capture.extraction.sites.rule import SitePage
from kbtray.capture.transcripts.recording import Recording, Track, language_of_title
from kbtray.core.addresses import is_web_address

_MOST_TRACKS, _MOST_FEEDS = 200, 3
_BY_MACHINE = re.compile(r"(?i)\bauto|\bai\b|machine|自[动動]|机器")
_PLAYLIST = re.compile(r"\.(?:m3u8|mpd)(?:[?#]|$)")
_FEED_IN_SCRIPT = re.compile(r'"feedUrl":\s*("[^"]{1,2000}")')  # Apple Podcasts names the feed so.


def find_recording(page: SitePage) -> Recording | None:
    """Return the page's recording, if it has one. The page must not have been cleaned yet."""
    metadata, root = page.metadata, page.root
    players = [each for each in root.iter("video", "audio") if not _is_aside(each)]
    player = next((each for each in players if dom.has_descendant(each, "track")), next(iter(players), None))
    is_on_video_site = bool(VIDEO_ADDRESSES.match(page.url))
    is_episode = (
        bool(metadata.audio) or "episode" in metadata.kind or any(each.tag == "audio" for each in players)
    )
    if not is_web_address(page.url) or (
        player is None and not (is_on_video_site or is_episode or metadata.is_video)
    ):
        return None
    tracks = [] if player is None else _tracks(player, page.base_url)
    spoken = next((each.get("srclang") for each, _ in tracks if each.get("kind") == "captions"), "")
    file = metadata.audio or ("" if player is None else _file(player, page.base_url))
    return Recording(
        page.url,
        metadata.title,
        language=spoken or language_of_title(metadata.title) or _language_of_page(root),
        file="" if is_on_video_site or VIDEO_ADDRESSES.match(file) or _PLAYLIST.search(file) else file,
        tracks=tuple(
            Track(address, each.get("srclang", ""), bool(_BY_MACHINE.search(each.get("label", ""))))
            for each, address in tracks
            if each.get("kind", "").lower() in ("", "subtitles", "captions")
        ),
        chapters=next((address for each, address in tracks if each.get("kind") == "chapters"), ""),
        feeds=_feeds(page) if is_episode else (),
        is_on_video_site=is_on_video_site,
    )


def _is_aside(player: Element) -> bool:
    """Return whether the player stands beside the content, or is a silent decoration that nobody can turn up."""
    is_silent = player.get("muted") is not None and player.get("controls") is None
    return dom.has_ancestor(player, "aside", "nav") or (is_silent and not dom.has_descendant(player, "track"))


def _tracks(player: Element, base_url: str) -> list[tuple[Element, str]]:
    """Return the player's tracks with their addresses, the one that it shows by default first."""
    tracks = sorted(player.iter("track"), key=lambda track: track.get("default") is None)[:_MOST_TRACKS]
    return [
        (each, url) for each in tracks if each.get("src") and (url := dom.absolute(each.get("src"), base_url))
    ]


def _file(player: Element, base_url: str) -> str:
    sources = filter(None, (each.get("src") for each in (player, *player.iter("source"))))
    return next(filter(None, (dom.absolute(source, base_url) for source in sources)), "")


def _language_of_page(root: Element) -> str:
    """Return the page's language. A title with no Chinese on a Chinese site is taken for English."""
    language = str(root.get("lang", ""))
    return "en" if language[:2].lower() in ("", "zh", "ja") else language


def _feeds(page: SitePage) -> tuple[str, ...]:
    links = [
        each.get("href", "") for each in page.root.iter("link") if each.get("type") == "application/rss+xml"
    ]
    if named := _FEED_IN_SCRIPT.search(page.html):
        with suppress(ValueError):
            links.append(json.loads(named[1]))
    feeds = (dom.absolute(link, page.base_url) for link in links if link and "comments" not in link)
    return tuple(dict.fromkeys(filter(None, feeds)))[:_MOST_FEEDS]

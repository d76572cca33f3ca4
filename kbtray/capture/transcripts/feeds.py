"""This module finds an episode in its podcast's feed, which may link to a transcript and to chapters."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import urljoin, urlsplit

from lxml import etree
from msgspec.structs import replace

from kbtray.capture.transcripts.recording import Recording, Track
from kbtray.core.addresses import is_web_address, normalised, site_of
from kbtray.text.folding import fold

_TIMED = re.compile("(?i)vtt|srt|subrip|json")


def with_episode(recording: Recording, feed_url: str, feed: bytes) -> Recording | None:
    """Return the recording with the tracks and chapters that the feed gives it, or None if the feed lacks it."""
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(feed.strip(), etree.XMLParser(recover=True, resolve_entities=False))
    if root is None or (item := _episode(list(root.iter("item")), recording)) is None:
        return None
    language = (root.findtext("channel/language") or "").strip() or recording.language
    tracks = [
        Track(address, each.get("language") or language)
        for each in item.iter("{*}transcript")
        if _TIMED.search(each.get("type", "")) and (address := _address(each, feed_url))
    ]
    chapters = next(filter(None, (_address(each, feed_url) for each in item.iter("{*}chapters"))), "")
    return replace(
        recording, language=language, tracks=tuple(tracks), chapters=recording.chapters or chapters
    )


def _episode(items: list[etree._Element], recording: Recording) -> etree._Element | None:
    """Return the one item that has the page's address, or else its file, or else its title."""
    tests: list[Callable[[etree._Element], bool]] = [
        lambda item: any(_is_same(item.findtext(tag), recording.page) for tag in ("link", "guid")),
        lambda item: any(_is_same(each.get("url"), recording.file) for each in item.iter("enclosure")),
        lambda item: _has_title(item, recording.title) and not _is_another(item, recording),
    ]
    for test in tests:
        if len(found := list(filter(test, items))) == 1:
            return found[0]
    return None


def _has_title(item: etree._Element, title: str) -> bool:
    return bool(letters := _letters(title)) and _letters(item.findtext("title")) == letters


def _is_another(item: etree._Element, recording: Recording) -> bool:
    """Return whether the item has another page on the same site, and another file. Titles such as "Mailbag" recur."""
    name = PurePosixPath(urlsplit(recording.file).path).name
    has_other_file = all(name not in each.get("url", "") for each in item.iter("enclosure"))
    return (
        bool(name)
        and has_other_file
        and site_of((item.findtext("link") or "").strip()) == site_of(recording.page)
    )


def _is_same(first: str | None, second: str) -> bool:
    first = (first or "").strip()
    return is_web_address(first) and is_web_address(second) and normalised(first) == normalised(second)


def _letters(title: str | None) -> str:
    return "".join(filter(str.isalnum, fold(title or "")))


def _address(element: etree._Element, feed_url: str) -> str:
    with suppress(ValueError):
        if (given := element.get("url", "").strip()) and urlsplit(address := urljoin(feed_url, given)):
            return address if is_web_address(address) else ""
    return ""

"""This module reads what a page says about itself: its title, author, date, address and kind."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from html import unescape
from typing import Any

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.titles import LONGEST_TITLE, find_title

_AUTHOR_TAGS = ("author", "article:author", "og:article:author", "citation_author", "dc.creator", "byl")
_DATE_TAGS = (
    *("article:published_time", "datepublished", "og:published_time", "og:release_date", "publishdate"),
    *("pubdate", "publish_date", "citation_publication_date", "dc.date", "date", "uploaddate"),
)
_WORK = re.compile(r"Article|Posting|Report|QAPage|Question|Recipe|Review|Episode|VideoObject|AudioObject")
_MEDIA = re.compile(r"video|music|audio|Episode|SocialMediaPosting", re.IGNORECASE)
_DISCUSSION = re.compile("Forum|Question|QAPage")
_COMMUNITY = re.compile(r"论坛|論壇|社区|问答|\b(?:forums?|bbs|message boards?)\b", re.IGNORECASE)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAMED_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(?P<year>(?:19|20)\d\d) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?!\d)",
        rf"\b{_NAMED_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? {_NAMED_MONTH},? (?P<year>\d{{4}})",
    )
]
_DATE_IN_ADDRESS = re.compile(r"/t?(20[0-3]\d)[-/]?([01]\d)[-/]?([0-3]\d)[/_]")
_BEFORE_AUTHOR = re.compile(r"(?i)^(?:(?:written |posted )?by:? |作者[:：] ?)")
_BYLINE = re.compile(r"(?:作者|文)\s*[:：/|｜]\s*([^\s:：/|｜，。]{2,12})(?:\s|$)")


@dataclass(frozen=True)
class Metadata:
    """Metadata holds a page's own claims, from its meta tags, its JSON-LD and its byline. A missing one is ""."""

    title: str
    author: str
    published: str
    canonical_url: str
    description: str
    image: str
    is_media: bool  # the page presents itself as a video, a recording or a short post
    is_thread: bool  # the page presents itself as part of a forum or a question site


def read_metadata(root: Element, url: str) -> Metadata:
    tags = _meta_tags(root)
    work = _linked_data(root)
    tab_title = next(
        (dom.raw_text(each) for each in root.iter("title") if not dom.has_ancestor(each, "svg")), ""
    )
    claims = [
        tags.get("og:title", ""),
        tags.get("twitter:title", ""),
        tab_title,
        _linked_text(work.get("headline")),
    ]
    title, heading = find_title(root, claims, tags.get("og:site_name", ""), url)
    site_part = f"{tab_title.replace(title, '')} {tags.get('og:site_name', '')}"
    near_title = _text_after(heading)
    dates = [_linked_text(work.get("datePublished") or work.get("uploadDate")), *map(tags.get, _DATE_TAGS)]
    dates += root.xpath("(//*[@itemprop='datePublished' or @itemprop='dateCreated']/@datetime)[1]")
    dates.append(near_title)
    dates += root.xpath("(//article//time/@datetime|//main//time/@datetime)[1]")
    dates += ["-".join(parts) for parts in _DATE_IN_ADDRESS.findall(url)]
    canonical = next((link.get("href") for link in root.iter("link") if link.get("rel") == "canonical"), "")
    canonical = canonical or tags.get("og:url")
    image = tags.get("og:image") or tags.get("twitter:image")
    descriptions = [tags.get("og:description", ""), tags.get("description", "")]
    return Metadata(
        title=title[:LONGEST_TITLE],
        author=_author(root, tags, work, near_title),
        published=next(filter(None, (iso_date(text) for text in dates if text)), ""),
        canonical_url=dom.absolute(canonical, url) if canonical else "",
        description=max(_linked_text(work.get("description")), *descriptions, key=len),
        image=dom.absolute(image, url) if image else "",
        is_thread=bool(_DISCUSSION.search(str(work.get("@type"))) or _COMMUNITY.search(site_part)),
        is_media=bool(_MEDIA.search(f"{tags.get('og:type', '')} {work.get('@type', '')}")),
    )


def iso_date(text: str) -> str:
    """Return the first date in a text in ISO form, or "". A date such as 01/02/2024 is not guessed at.

    A time is kept only if the text is in ISO form already.
    """
    with suppress(ValueError):
        if re.match(r"(?:19|20)\d\d-\d\d-\d\dT", text):
            return datetime.fromisoformat(text).isoformat(timespec="seconds")
    for match in sorted(filter(None, (pattern.search(text) for pattern in _DATES)), key=re.Match.start):
        month = match["month"].lower()
        with suppress(ValueError):
            number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
            return date(int(match["year"]), number, int(match["day"])).isoformat()
    return ""


def _meta_tags(root: Element) -> dict[str, str]:
    tags: dict[str, str] = {}
    for meta in root.iter("meta"):
        name = meta.get("property") or meta.get("name") or meta.get("itemprop")
        if name and (content := meta.get("content", "").strip()):
            tags.setdefault(name.lower(), content)
    return tags


def _linked_data(root: Element) -> dict[str, Any]:
    """Return the JSON-LD record of the page's main work. An article wins over the video inside it."""
    records: list[Any] = []
    for source in (
        each.text or "" for each in root.iter("script") if each.get("type") == "application/ld+json"
    ):
        with suppress(ValueError, RecursionError):
            data = json.loads(source, strict=False)
            data = data.get("@graph", data) if isinstance(data, dict) else data
            records += data if isinstance(data, list) else [data]
    works = [each for each in records if isinstance(each, dict) and _WORK.search(str(each.get("@type")))]
    return min(works, key=lambda work: bool(_MEDIA.search(str(work["@type"]))), default={})


def _linked_text(value: Any) -> str:
    """Return the text of a JSON-LD value, which may be a string, an object with a name, or a list of either."""
    items = value if isinstance(value, list) else [value]
    names = [item.get("name") if isinstance(item, dict) else item for item in items]
    return dom.without_controls(", ".join(unescape(name).strip() for name in names if isinstance(name, str)))


def _text_after(heading: Element | None) -> str:
    """Return the first few short texts under the headline, where the byline stands."""
    if heading is None:
        return ""
    texts = heading.xpath("following::text()[position()<60][not(parent::script or parent::style)]")
    words: list[str] = []
    for text in (" ".join(text.split()) for text in texts):
        if len(text) > 70:
            break
        words.append(text)
    return " ".join(filter(None, words))[:300]


def _author(root: Element, tags: dict[str, str], work: dict[str, Any], near_title: str) -> str:
    shown = root.xpath(
        "(//*[@rel='author' or @itemprop='author' or @class='author' or contains(@class,'author-name')]"
        "[not(ancestor::*[contains(@class,'comment')][not(self::body)])])[1]"
    )
    names = [_linked_text(work.get("author")), *map(tags.get, _AUTHOR_TAGS), *_BYLINE.findall(near_title)]
    names += [each.xpath("string(.//meta[@itemprop='name']/@content)") or dom.text_of(each) for each in shown]
    for name in filter(None, names):
        name = _BEFORE_AUTHOR.sub("", " ".join(name.partition("|")[0].split()))
        if 0 < len(name) <= 80 and not re.match(r"https?:|[\d_]+$", name):
            return name
    return ""

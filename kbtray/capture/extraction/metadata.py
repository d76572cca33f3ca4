"""What a page says about itself: title, author, date, address and kind."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from html import unescape
from itertools import islice
from typing import Any

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

_AUTHOR_TAGS = ("author", "article:author", "og:article:author", "citation_author", "dc.creator", "byl")
_DATE_TAGS = (
    *("article:published_time", "datepublished", "og:published_time", "og:release_date", "publishdate"),
    *("pubdate", "publish_date", "citation_publication_date", "dc.date", "date", "uploaddate"),
)
_WORK = re.compile(r"Article|Posting|Report|QAPage|Question|Recipe|Review|Episode|VideoObject|AudioObject")
_MEDIA = re.compile(r"video|music|audio|Episode|SocialMediaPosting", re.IGNORECASE)
_SEPARATOR = re.compile(r"\s+[-–—|·•»/]\s+|\s*(?:[|｜]|::|--)\s*|(?<=[^\x00-\x7f])[_-]|[_-](?=[^\x00-\x7f])")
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
_BYLINE = re.compile(r"(?:作者|文)\s*[:：/|｜]\s*([^\s:：/|｜，。]{2,12})(?:\s|$)")
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Metadata:
    title: str
    author: str
    published: str
    canonical_url: str
    description: str
    image: str
    is_media: bool  # the page presents itself as a video, a recording or a short post
    is_thread: bool


def read_metadata(root: Element, url: str) -> Metadata:
    tags = _meta_tags(root)
    work = _linked_data(root)
    title, heading = _title(root, tags, work)
    near_title = _text_after(heading)
    dates = [_name(work.get("datePublished") or work.get("uploadDate")), *map(tags.get, _DATE_TAGS)]
    dates += [*root.xpath("(//*[@itemprop='datePublished']/@datetime)[1]"), near_title]
    dates += root.xpath("(//article//time/@datetime|//main//time/@datetime)[1]")
    dates += ["-".join(parts) for parts in _DATE_IN_ADDRESS.findall(url)]
    canonical = next(iter(root.xpath("//link[@rel='canonical']/@href")), "") or tags.get("og:url")
    image = tags.get("og:image") or tags.get("twitter:image")
    descriptions = (
        _name(work.get("description")),
        tags.get("og:description", ""),
        tags.get("description", ""),
    )
    return Metadata(
        title=title[:_LONGEST_TITLE],
        author=_author(root, tags, work, near_title),
        published=next(filter(None, (iso_date(text) for text in dates if text)), ""),
        canonical_url=dom.absolute(canonical, url) if canonical else "",
        description=max(descriptions, key=len),
        image=dom.absolute(image, url) if image else "",
        is_thread=bool(re.search("Forum|Question|QAPage", str(work.get("@type")))),
        is_media=bool(_MEDIA.search(f"{tags.get('og:type', '')} {work.get('@type', '')}")),
    )


def iso_date(text: str) -> str:
    """The first date in `text`, with its time if it is already in ISO form. Forms like 01/02/2024 are not guessed."""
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
    """The JSON-LD record of the page's main work. An article wins over the video inside it."""
    records: list[Any] = []
    for source in root.xpath("//script[@type='application/ld+json']/text()"):
        with suppress(ValueError, RecursionError):
            data = json.loads(source, strict=False)
            data = data.get("@graph", data) if isinstance(data, dict) else data
            records += data if isinstance(data, list) else [data]
    works = [
        record for record in records if isinstance(record, dict) and _WORK.search(str(record.get("@type")))
    ]
    return min(works, key=lambda work: bool(_MEDIA.search(str(work["@type"]))), default={})


def _name(value: Any) -> str:
    names = [
        item.get("name") if isinstance(item, dict) else item
        for item in (value if isinstance(value, list) else [value])
    ]
    return dom.without_controls(", ".join(unescape(name).strip() for name in names if isinstance(name, str)))


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", text)).casefold()


def _title(root: Element, tags: dict[str, str], work: dict[str, Any]) -> tuple[str, Element | None]:
    """The title without the site's name, and the element that shows it."""
    tab_title = " ".join(root.xpath("string((//title[not(ancestor::svg)])[1])").split())
    claims = [tags.get("og:title"), tags.get("twitter:title"), tab_title, _name(work.get("headline"))]
    claims = [" ".join(claim.split())[: 2 * _LONGEST_TITLE] for claim in claims if claim]
    site = letters_of(tags.get("og:site_name", ""))
    claims = [claim for claim in claims if claim and letters_of(claim) != site] or claims
    parts = {letters_of(part) for claim in claims for part in _leading_parts(claim or "")} - {site, ""}
    candidates = root.xpath(
        "//h1|//h2|//h3|//*[contains(@class,'title') or contains(@id,'title')][count(*)<3]"
    )
    shown = [(_heading_text(element), element) for element in islice(candidates, 300)]
    matching = [(text, element) for text, element in shown if letters_of(text) in parts]
    if matching:
        return max(
            matching, key=lambda pair: (pair[1].tag == "h1", pair[1].tag in dom.HEADINGS, len(pair[0]))
        )
    headlines = [
        (text, element)
        for text, element in shown
        if element.tag == "h1" and letters_of(text) not in (site, "")
    ]
    text, heading = headlines[0] if headlines else ("", None)
    if not claims or not claims[0]:
        return text, heading
    if len(headlines) == 1 and 2 * len(text) > len(claims[0]) and letters_of(text) in letters_of(claims[0]):
        return text, heading
    return _without_site_name(claims[0], site), heading


def _heading_text(element: Element) -> str:
    return dom.text_of(element).strip("#¶\u200b ")


def _leading_parts(claim: str) -> list[str]:
    """The claim, and what is left of it after cutting at each separator."""
    return [claim[: separator.start()] for separator in _SEPARATOR.finditer(claim)] + [claim]


def _without_site_name(claim: str, site: str) -> str:
    for separator in reversed(list(_SEPARATOR.finditer(claim))):
        head, tail = claim[: separator.start()], claim[separator.end() :]
        names_site = letters_of(tail) == site or (len(tail) <= 25 and len(tail) < len(head))
        if not head or not names_site:
            break
        claim = head
        # Chinese sites list their sections too: 标题_频道_站名.
        if separator[0] not in ("_", "--"):
            break
    return claim


def _text_after(heading: Element | None) -> str:
    """The first few short texts under the headline, where the byline stands."""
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
    names = [
        _name(work.get("author")),
        *map(tags.get, _AUTHOR_TAGS),
        *_BYLINE.findall(near_title),
        *(
            element.xpath("string(.//meta[@itemprop='name']/@content)") or dom.text_of(element)
            for element in shown
        ),
    ]
    for name in filter(None, names):
        name = re.sub(
            r"(?i)^(?:(?:written |posted )?by:? |作者[:：] ?)", "", " ".join(name.partition("|")[0].split())
        )
        if 0 < len(name) <= 80 and not re.match(r"https?:|[\d_]+$", name):
            return name
    return ""

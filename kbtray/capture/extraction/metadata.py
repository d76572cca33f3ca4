"""This module reads what a page says about itself: its title, author, date, address and kind."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.bylines import Byline
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.dates import iso_date
from kbtray.capture.extraction.dom import Element, letters_of
from kbtray.capture.extraction.linked_data import MEDIA, LinkedData
from kbtray.capture.extraction.names import claimed_name
from kbtray.capture.extraction.titles import LONGEST_TITLE, find_site_names, find_title

_AUTHOR_TAGS = (
    *(
        "citation_author",
        "author",
        "article:author",
        "og:article:author",
        "dc.creator",
        "dcterms.creator",
        "byl",
    ),
    *("parsely-author", "sailthru.author"),
)
_DATE_TAGS = (
    *(
        "article:published_time",
        "datepublished",
        "og:published_time",
        "og:release_date",
        "publishdate",
        "pubdate",
        "publish_date",
    ),
    *("citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "dcterms.created"),
    *(
        "parsely-pub-date",
        "sailthru.date",
        "article:published",
        "dc.date",
        "date",
        "uploaddate",
    ),
)
_DISCUSSION = re.compile("Forum|Question|QAPage")
_COMMUNITY = re.compile(r"论坛|論壇|社区|问答|\b(?:forums?|bbs|message boards?)\b", re.IGNORECASE)
_DATE_IN_ADDRESS = re.compile(r"/t?(20[0-3]\d)[-/]?([01]\d)[-/]?([0-3]\d)[/_-]")
_MOST_AUTHORS = 20


@dataclass(frozen=True)
class Metadata:
    """Metadata holds a page's own claims, from its meta tags, its JSON-LD and its byline. A missing one is ""."""

    title: str
    author: str
    published: str
    canonical_url: str
    description: str
    image: str
    audio: str
    kind: str  # its Open Graph and schema.org types, in lower case
    is_video: bool  # the page presents itself as a video, and not as a product or article that has one
    is_thread: bool  # the page presents itself as part of a forum or a question site

    @property
    def is_media(self) -> bool:
        """Return whether the page presents itself as a video, a recording or a short post."""
        return bool(MEDIA.search(self.kind))


def read_metadata(root: Element, url: str) -> Metadata:
    all_tags = _meta_tags(root)
    tags = defaultdict(str, {name: values[0] for name, values in all_tags.items()})
    tab_title = next(
        (dom.raw_text(each) for each in root.iter("title") if not dom.has_ancestor(each, "svg")), ""
    )
    data, inventory = LinkedData(root, tab_title), Inventory(root)
    work = data.work
    claims = [tags["og:title"], tags["twitter:title"], tab_title, data.text(work.get("headline"))]
    declared = [tags["og:site_name"], tags["application-name"], data.text(data.site)]
    site_names = find_site_names(root, declared, url)
    title, heading = find_title(
        inventory, [*claims, tags["citation_title"], tags["dc.title"]], site_names, url
    )
    byline = Byline(inventory, heading)
    site_part = f"{tab_title.replace(title, '')} {tags['og:site_name']}"
    canonical = next((link.get("href") for link in root.iter("link") if link.get("rel") == "canonical"), "")
    canonical = canonical or tags["og:url"]
    image = tags["og:image"] or tags["twitter:image"]
    audio = tags["og:audio"] or tags["og:audio:url"]
    kind = f"{tags['og:type']} {work.get('@type', '')}".lower()
    authors = [data.texts(work.get("author")), *(all_tags.get(name, []) for name in _AUTHOR_TAGS)]
    return Metadata(
        title=title[:LONGEST_TITLE],
        author=_author(authors, byline, site_names),
        published=next(filter(None, _dates(data, tags, byline, url)), ""),
        canonical_url=dom.absolute(canonical, url) if canonical else "",
        description=max(
            data.text(work.get("description")), tags["og:description"], tags["description"], key=len
        ),
        image=dom.absolute(image, url) if image else "",
        is_thread=bool(_DISCUSSION.search(str(work.get("@type"))) or _COMMUNITY.search(site_part)),
        audio=dom.absolute(audio, url) if audio else "",
        kind=kind,
        is_video="video" in (kind if tags["og:type"] in ("", "website") else tags["og:type"].lower()),
    )


def _meta_tags(root: Element) -> dict[str, list[str]]:
    tags = defaultdict(list)
    for meta in root.iter("meta"):
        name = meta.get("property") or meta.get("name") or meta.get("itemprop")
        if name and (content := meta.get("content", "").strip()):
            tags[name.lower()].append(content)
    return tags


def _author(claims: list[list[str]], byline: Byline, site_names: set[str]) -> str:
    """Return the first claim that names someone. The site's own name counts only if no byline says more."""
    publisher = ""
    for claim in claims:
        names = ", ".join(dict.fromkeys(filter(None, map(claimed_name, claim[:_MOST_AUTHORS]))))
        if names and letters_of(names) not in site_names:
            return names
        publisher = publisher or names
    return byline.author() or publisher


def _dates(data: LinkedData, tags: dict[str, str], byline: Byline, url: str) -> Iterator[str]:
    """Yield what may be the date of publication, the most trusted first. Most are ""."""
    yield iso_date(data.text(data.work.get("datePublished") or data.work.get("uploadDate"))[:100])
    yield from (iso_date(tags[name][:100]) for name in _DATE_TAGS if name in tags)
    yield from byline.dates()
    yield iso_date(data.text(data.page.get("datePublished"))[:100])
    yield from (iso_date("-".join(parts)) for parts in _DATE_IN_ADDRESS.findall(url))
    yield byline.revised()
